-- One row per row of an extract, typed. `_faults` lists the columns that could not be read, and is empty
-- rather than null on a row that holds nothing.
{% import "reading/cells.sql" as cells %}
{% from "reading/conversion.sql" import cleaned, is_unreadable, typed with context %}
{% set used = conversions | selectattr("position", "ne", none) | list %}

{% set faults = [] %}
{% for to in used %}
{% set _ = faults.append((is_unreadable(to) | trim, to.position)) %}
{% set _ = faults.append(("t" ~ to.position ~ " is null" if to.is_required else "", to.position ~ ":blank")) %}
{% endfor %}
{% set faults = faults | selectattr(0) | list %}

with cleaned as (
    select *, {% for to in used %}{{ cleaned("c" ~ to.position, to) | trim }} as v{{ to.position }}, {% endfor +%}
    from ({{ relation }})
),

converted as (
    select *, {% for to in used %}{{ typed("v" ~ to.position, to) | trim }} as t{{ to.position }}, {% endfor +%}
    from cleaned
),

tested as (
    select *, {% for condition, _ in faults %}({{ condition }}) as f{{ loop.index }}, {% endfor +%}
    from converted
),

judged as (
    select
        *,
        case
            when case
                when {% for to in used %}{{ ("t" if to.is_id else "v") ~ to.position }} is null and {% endfor %}true
                then {% for to in used if to.is_id %}coalesce(trim(v{{ to.position }}), '') = '' and {% endfor %}true
            end then ''
            when {{ cells.repeats_header(extract) }} then ''
            {% if faults %}
            when {% for _ in faults %}f{{ loop.index }} or {% endfor %}false
                then concat_ws(' ', {% for _, name in faults %}if(f{{ loop.index }}, '{{ name }}', null), {% endfor %}null)
            {% endif %}
        end as _faults
    from tested
)

select
    {% for to in conversions %}
    {{ "null" if to.position is none else "t" ~ to.position }}::{{ to.type }} as c{{ loop.index0 }},
    {% endfor %}
    _line,
    _load_id,
    _faults,
    case when _faults != '' then to_json([{% for to in used %}v{{ to.position }}::varchar, {% endfor %}])::varchar end as _text
from judged
