-- Each row has its own {{ key | join(" and ") }}, never blank.
select {{ key | map("id") | join(", ") }}, count(*) as row_count
from {{ table }}
group by all
having count(*) > 1 or {{ key[0] | id }} is null
