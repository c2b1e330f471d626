-- The customers for whom a user's condition is true. Blank is not true.
select customer_id
from marts.customer_360
inner join people using (customer_id)
left join (
    select customer_id, score, rank, decile, percentile from marts.scores where target = {{ target | text }}
) as scores using (customer_id)
where ({{ condition }}
)
