{# One spelling for an id, address or number, however a spreadsheet or a person has written it. Personal numbers
   are compared by their last nine digits, so that a country code makes no difference. #}
{% macro plain(value, is_id) -%}
case
    when not regexp_full_match({{ value }}, '[\s()+./-]*\d[\d\s()+./-]*') then lower(trim({{ value }}))
{% if is_id %}
    else ltrim(trim({{ value }}), '0')
{% else %}
    else ltrim(right(regexp_replace({{ value }}, '\D', '', 'g'), 9), '0')
{% endif %}
end
{%- endmacro %}
-- One row per line of a do-not-contact list and customer whom it names.
with entries as (
    select * from listed
    union all by name
    -- In a list with no header, the first line is an entry too.
    select 0 as _line{% for column in columns %}, {{ column.header | text }} as {{ column.name | id }}{% endfor %}

)

{% for column, own in pairs %}
{% set entry = "ltrim(entries." ~ column.name | id ~ "::varchar, '''')" %}
select entries._line, people.customer_id
from entries
inner join people on {{ plain(entry, own == "real_id") }} = {{ plain("people." ~ own | id, own == "real_id") }}
union
{% if own == "real_id" %}
select entries._line, people.customer_id from entries inner join people on people.customer_id = {{ entry }}
union
select _line, null from entries where sha256(getvariable('salt') || {{ entry }}) in (select id_hash from history.erased)
{% else %}
select null, null where false
{% endif %}
{{ "union" if not loop.last }}
{% endfor %}
