{% from "macros/sources.sql" import customer_id %}
-- The totals of {{ source.name }} that Spark returned. Private.
-- kind: view
select * replace (coalesce({{ customer_id("nullif(customer_id, " ~ UNKNOWN ~ ")", hides_ids) }}, {{ UNKNOWN }}) as customer_id)
from raw.{{ source.name }}
