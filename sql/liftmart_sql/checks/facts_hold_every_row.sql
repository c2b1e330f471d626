{% from "macros/sources.sql" import row_count %}
-- The facts hold every loaded row that no later row replaces. `liftmart run --full-refresh` rebuilds them.
select loaded_count, replaced_count, fact_count
from (
    select
        (select {{ row_count(source) }} from raw.{{ source.name }}) as loaded_count,
{% if source.key and source.is_summed %}
        (select {{ row_count(source, "_superseded_date is not null") }} from raw.{{ source.name }}) as replaced_count,
{% elif source.key %}
        (select count(*) from staging.{{ source.name }}_superseded) as replaced_count,
{% else %}
        0 as replaced_count,
{% endif %}
        (select {{ row_count(source) }} from core.fct_{{ source.name }}) as fact_count
)
where loaded_count <> replaced_count + fact_count
