-- The whole calendar months that a column of times covers. A stray date at either end does not count.
with span as (select quantile_disc({{ column | id }}::date, [0.0005, 0.9995]) as days from {{ table | id }})

select date_diff('month', days[1] - 1, days[2] + 1) - 1
from span
