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
{# A cell may hold several addresses or numbers, or a name beside one. #}
{% macro spellings(key, column, table, own) %}
select {{ key }}, cell, {{ plain("piece", own) }} as spelling
from (
    select {{ key }}, {{ clean(column | id) }} as cell,
{% if own in channels %}
        unnest(list_distinct([cell] || if(
            contains(cell, '@'),
            regexp_extract_all(cell, '[^\s\pZ<>(),;:"]+@[^\s\pZ<>(),;:"/]+'),
            regexp_extract_all(cell, '\d[\d \pZ\p{Pd}().]{5,}\d')
        ))) as piece
{% else %}
        cell as piece
{% endif %}
    from {{ table }}
)
{% endmacro %}
-- One row per line of a do-not-contact list and customer whom it names.
with entries as (
    select * from listed
    union all by name
    -- In a list with no header, the first line is an entry too.
    select 0 as _line{% for column in columns %}, {{ column.header | text }} as {{ column.name | id }}{% endfor %}

),

ids as (
    select _line, cell, spelling from (
{% for column in columns %}
        select * from ({{ spellings("_line", column.name, "entries", "real_id") }})
    {% if column not in id_columns %}
        -- Under another header, a number that equals an id may well be something else.
        where not {{ is_number("cell") }}
    {% endif %}
        {{ "union all" if not loop.last }}
{% endfor %}
    )
)

select _line, customer_id
from ids
inner join ({{ spellings("customer_id", "real_id", "people", "real_id") }}) using (spelling)
union
select _line, customer_id from ids inner join people on people.customer_id = ids.cell
union
select _line, null from ids where sha256(getvariable('salt') || cell) in (select id_hash from history.erased)
{% for own, holders in personal.items() if holders %}
union
select _line, customer_id
from (
    {% for column in holders %}
    {{ spellings("_line", column.name, "entries", own) }}{{ "union all" if not loop.last }}
    {% endfor %}
)
inner join ({{ spellings("customer_id", own, "people", own) }}) using (spelling)
where spelling <> ''
{% endfor %}
