{% from "macros/sources.sql" import known_date, with_derived %}
{% set key %}{% for header in source.key %}{{ raw(header) }}{{ ", " if not loop.last }}{% endfor %}{% endset %}
-- One row per row of {{ source.name }} that a later row with the same key replaces. Private.
with repeated as (
    select {{ key }}
    from {{ with_derived(source, derived) }} as loaded
    group by {{ key }}
    having count(*) > 1
),

versions as (
    select
        _load_id,
        _line,
        min({{ known_date(source, raw) }}) over (
            partition by {{ key }}
            order by {% if source.arrived %}{{ raw(source.arrived) }} nulls first, {% endif %}_file, _load_id, _line
            rows between 1 following and unbounded following
        ) as _superseded_date
    from {{ with_derived(source, derived) }} as loaded
    -- A blank key equals nothing, so such rows are all kept.
    inner join repeated using ({{ key }})
)

select _load_id, _line, _superseded_date
from versions
where _superseded_date is not null
