-- Each month opens with the closing of the month before.
select later.month, earlier.closing as closing_before, later.opening
from {{ table }} as later
left join {{ table }} as earlier on earlier.month = later.month - interval 1 month
where later.opening is distinct from earlier.closing and later.month > (select min(month) from {{ table }})
