{% set key %}row({% for name in key_columns %}versions.{{ name | id }}{{ ", " if not loop.last }}{% endfor %}){% endset %}
-- One row per subscription in {{ source.name }} and version of its row, so that a past day has that day's price and plan.
with versions as (
    select
        *,
        lag(_superseded_date) over (
            partition by {{ key }} order by _superseded_date nulls last, _known_date, _file, _line
        ) as _from_date
    from staging.{{ source.name }} as versions
),

latest as (
    select {{ key }} as _key, customer_id, start_date, end_date from versions where _superseded_date is null
)

select
    -- A later row corrects whose it is and when it ran, for all time.
{% for name in ("customer_id", "start_date", "end_date") %}
    if(_superseded_date is null, versions.{{ name }}, latest.{{ name }}) as {{ name }},
{% endfor %}
{% for column in columns if column.name not in ("customer_id", "start_date", "end_date") %}
    versions.{{ column.name | id }}::{{ column.type }} as {{ column.name | id }},
{% endfor %}
    coalesce(_from_date, date '0001-01-01') as _valid_from, -- The first day on which this version held.
    coalesce(_superseded_date, date '9999-12-31') as _valid_to -- The day on which the next arrived.
from versions
left join latest on _superseded_date is not null and _key = {{ key }}
