-- One row per row of an extract, typed. `_faults` lists the columns that could not be read, and is empty
-- rather than null on a row that holds nothing.
{% import "reading/cells.sql" as cells %}
{% import "reading/dates.sql" as dates %}
{% import "reading/numbers.sql" as numbers %}
{% set used = conversions | selectattr("position", "ne", none) | list %}

{% macro typed(value, to) -%}
{% if to.is_native and to.source_type == "TIMESTAMP WITH TIME ZONE" %}
case when isfinite({{ value }}) then {{ dates.localised(value, zone) }} end
{% elif to.is_native and to.family == "time" %}
case when isfinite({{ value }}) then {{ value }}::timestamp end
{% elif to.is_native and to.source_type == "FLOAT" %}
{# By way of text, or 19.99 would become 19.989999771118164. #}
try_cast({{ value }}::varchar as {{ to.type }})
{% elif to.is_native and to.type == "BIGINT" and to.source_type.startswith("D") %}
case when {{ value }} = trunc({{ value }}) then try_cast({{ value }} as bigint) end
{% elif to.is_native %}
try_cast({{ value }} as {{ to.type }})
{% elif to.family == "number" %}
{{ numbers.number(value, to) }}
{% elif to.family == "time" %}
{{ dates.moment(value, to, zone) }}
{% elif to.family == "boolean" %}
case when lower({{ value }}) in ('yes', 'y', 'true', 't', '1') then true when lower({{ value }}) in ('no', 'n', 'false', 'f', '0', '-1') then false end
{% elif to.is_id and not to.source_type.endswith(("INT", "INTEGER")) %}
case
    when contains({{ value }}, '.') or contains({{ value }}, ',') or contains({{ value }}, '+') or contains({{ value }}, '"') then case
        when regexp_full_match({{ value }}, '\d([.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+') then {{ value if to.has_exponent else "null" }}
        else regexp_replace({{ value }}, '^(-?\d+)(?:\.0+|,00?)$|^="(.*)"$', '\1\2')
    end
    {% if to.is_customer %}
    when {{ value }} not between '0' and ':' and lower({{ value }}) in {{ numbers.MISSING }} then null
    {% endif %}
    else {{ value }}
end
{% else %}
{{ value }}
{% endif %}
{%- endmacro %}

{% macro is_unreadable(to) -%}
{% set value, result = "v" ~ to.position, "t" ~ to.position %}
{% if to.doubt == "any" %}
{{ value }} is not null
{% elif to.doubt == "typed" %}
regexp_full_match({{ value }}, {{ (numbers.LOOSE ~ "|" ~ dates.WHOLE) | text }})
{% elif to.is_native and to.family == "time" or to.family == "text" and not to.is_id %}
false
{% else %}
case
    when {{ result }} is not null then
        {{ result ~ " != " ~ result ~ "::date" if to.doubt == "clock" else "false" }}
    when {{ value }} is null then false
    {% if to.is_native %}
    else true
    {% else %}
    else lower({{ value }}) not in {{ numbers.MISSING }}
        {% if to.drops_placeholders %}and lower({{ value }}) not in {{ numbers.PLACEHOLDERS }}{% endif %}
        {% if to.drops_words %}and regexp_matches({{ value }}, '\d'){% endif %}
    {% endif %}
end
{% endif %}
{%- endmacro %}

with cleaned as (
    select
        *,
        {% for to in used %}
        {% set cell = "c" ~ to.position %}
        {% if to.source_type in ("DOUBLE", "FLOAT") and not to.is_native %}
        {# A float holds whole numbers exactly only so far. Past that it is written as a spreadsheet would. #}
        case
            when not isfinite({{ cell }}) then null
            when {{ cell }} != trunc({{ cell }}) then {{ cell }}::varchar
            when abs({{ cell }}) <= {{ 2 ** (53 if to.source_type == "DOUBLE" else 24) }} then {{ cell }}::bigint::varchar
            else printf('%.15e', {{ cell }})
        end
        {% elif to.source_type in ("DOUBLE", "FLOAT") %}
        case when isfinite({{ cell }}) then {{ cell }} end
        {% elif to.is_native %}
        {{ cell }}
        {% elif to.source_type == "VARCHAR" %}
        {{ cells.trimmed(cell) }}
        {% else %}
        {{ cell }}::varchar
        {% endif %}
        as v{{ to.position }},
        {% endfor %}
    from {{ relation }}
),

converted as (
    select *, {% for to in used %}{{ typed("v" ~ to.position, to) }} as t{{ to.position }}, {% endfor %}

    from cleaned
),

judged as (
    select
        *,
        {% for to in used %}
        coalesce({{ is_unreadable(to) }}, false) as u{{ to.position }},
        {% endfor %}
        case
            when coalesce({% for to in used %}v{{ to.position }}::varchar, {% endfor %} null) is null then ''
            when {{ cells.repeats_header(extract) }} then ''
            when true in ({% for to in used %}u{{ to.position }}, {% if to.is_required %}t{{ to.position }} is null, {% endif %}{% endfor %} false)
            then concat_ws(
                ' ',
                {% for to in used %}
                case
                    when u{{ to.position }} then '{{ to.position }}'
                    {% if to.is_required %}when t{{ to.position }} is null then '{{ to.position }}:blank'{% endif %}

                end,
                {% endfor %}
                null
            )
        end as _faults
    from converted
)

select
    {% for to in conversions %}
    {{ "null" if to.position is none else "t" ~ to.position }}::{{ to.type }} as c{{ loop.index0 }},
    {% endfor %}
    {{ "_line" if extract.has_lines else "null::bigint" }} as _line,
    _faults,
    case when _faults != '' then to_json([{% for to in used %}v{{ to.position }}::varchar, {% endfor %}])::varchar end as _text
from judged
