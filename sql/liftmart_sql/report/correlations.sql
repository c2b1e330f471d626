-- The pairs of columns that move together most.
select column_name, other_column_name, correlation
from profile.correlations
where correlation is not null
order by abs(correlation) desc, column_name, other_column_name
limit 10
