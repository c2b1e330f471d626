-- The facts hold every loaded row that no later row replaces. `liftmart run --full-refresh` rebuilds them.
select loaded_count, replaced_count, fact_count
from (
    select
        (select count(*) from raw.{{ source.name }}) as loaded_count,
{% if source.key %}
        (select count(*) from staging.{{ source.name }}_superseded) as replaced_count,
{% else %}
        0 as replaced_count,
{% endif %}
        (select count(*) from core.fct_{{ source.name }}) as fact_count
)
where loaded_count <> replaced_count + fact_count
