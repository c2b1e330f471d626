{# Without the invisible marks that come with pasting, or the apostrophe that keeps a spreadsheet's cell as text. #}
{% macro clean(value) -%}
ltrim(trim(regexp_replace({{ value }}::varchar, '\p{Cf}', '', 'g')), '''')
{%- endmacro %}
{% macro is_number(value) -%}
regexp_full_match({{ value }}, '[\s\pZ\p{Pd}()+./]*\d[\d\s\pZ\p{Pd}()+./]*')
{%- endmacro %}
{# One spelling for an id, address or number, however a spreadsheet or a person has written it. Personal numbers
   are compared by their last nine digits, so that a country code makes no difference. #}
{% macro plain(value, own) -%}
case
    when not {{ is_number(value) }} then lower({{ value }})
{% if own == "real_id" %}
    else ltrim({{ value }}, '0')
{% else %}
    else ltrim(right(regexp_replace({{ value }}, '\D', '', 'g'), 9), '0')
{% endif %}
end
{%- endmacro %}
{% set ADDRESS %}'[^\s\pZ<>(),;:"]+@[^\s\pZ<>(),;:"/]+'{% endset %}
{# No number has over 15 digits. A longer run is several, and one may end wherever a group of digits does. #}
{% macro numbers_in(run) -%}
regexp_extract_all({{ run }}, '\d{7,}') || if(
    len(regexp_replace({{ run }}, '\D', '', 'g')) <= 15,
    [{{ run }}],
    [left({{ run }}, place) for place in range(7, len({{ run }}) + 1) if not regexp_matches({{ run }}[place + 1], '\d')]
)
{%- endmacro %}
{# A cell may hold several addresses or numbers, or a name beside one. #}
{% macro spellings(key, column, table, own) %}
select {{ key }}, cell, {{ plain("piece", own) }} as spelling
from (
    select {{ key }}, {{ clean(column | id) }} as cell,
{% if own in channels %}
        unnest(list_distinct(
            [cell] || regexp_extract_all(cell, {{ ADDRESS }}) || flatten(list_transform(
                regexp_extract_all(regexp_replace(cell, {{ ADDRESS }}, ',', 'g'), '\d[\d \pZ\p{Pd}().]{5,}\d'),
                lambda run: {{ numbers_in("run") }}
            ))
        )) as piece
{% else %}
        cell as piece
{% endif %}
    from {{ table }}
)
{% endmacro %}
-- The lines of a do-not-contact list that name somebody, and the customers named. They are not paired, as
-- many lines and many customers may share one number.
with entries as (
    select * from listed
    union all by name
    -- In a list with no header, the first line is an entry too.
    select 0 as _line{% for column in columns %}, {{ column.header | text }} as {{ column.name | id }}{% endfor %}

),

ids as (
{% for column in columns %}
    select * from ({{ spellings("_line", column.name, "entries", "real_id") }})
    {% if column not in id_columns %}
    -- Under another header, a number that equals an id may well be something else.
    where not {{ is_number("cell") }}
    {% endif %}
    {{ "union all" if not loop.last }}
{% endfor %}
),

given as materialized (
    select _line, 'real_id' as own, spelling from ids
    union all
    select _line, 'customer_id', cell from ids
{% for own, holders in personal.items() %}
    {% for column in holders %}
    union all
    select _line, {{ own | text }}, spelling from ({{ spellings("_line", column.name, "entries", own) }})
    where spelling <> ''
    {% endfor %}
{% endfor %}
),

found as materialized (
    select * from (
        select customer_id, 'customer_id' as own, customer_id as spelling from people
{% for own in ["real_id"] + personal | list %}
        union all
        select customer_id, {{ own | text }}, spelling from ({{ spellings("customer_id", own, "people", own) }})
{% endfor %}
    )
    semi join given using (own, spelling)
)

select null::bigint as _line, customer_id from found
union
select _line, null from given semi join found using (own, spelling)
union
select _line, null from ids where sha256(getvariable('salt') || cell) in (select id_hash from history.erased)
