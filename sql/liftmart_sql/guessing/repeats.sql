-- How many rows share these columns' values with another row that differs elsewhere.
select count(*) - count(distinct ({{ columns | map("id") | join(", ") }}))
from (select distinct columns(lambda name: name <> '_line') from {{ table | id }} where {{ columns[0] | id }} is not null)
