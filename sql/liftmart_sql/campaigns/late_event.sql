-- A row of {{ source.name }} from after its steady data, if there is one.
select event_date
from core.fct_{{ source.name }}
where event_date >= (select as_of_date from core.coverage where source = {{ source.name | text }})
limit 1
