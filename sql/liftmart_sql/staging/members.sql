{% from "macros/sources.sql" import customer_id, with_derived %}
-- The rows of {{ source.name }} under their warehouse names, personal columns included. Private.
{% if source.customer or source.role == "lookup" %}
-- kind: view
{% endif %}
select
{% if source.customer %}
    {{ customer_id(raw(source.customer), hides_ids) }} as customer_id,
{% elif source.role == "customers" %}
    -- With no id in the file, a row is named for what it holds, so that the name survives sorting and appending.
    _name || '-' || row_number() over (partition by _name order by _file, _line) as customer_id,
{% endif %}
{% if source.time %}
    {{ raw(source.time) }} as _extracted_at,
    cast({{ raw(source.time) }} as date) as extract_date,
{% endif %}
{% for field in fields %}
    {{ field.raw_name | id }} as {{ field.name | id }},
{% endfor %}
    hash(0{% for field in attributes %}, {{ field.raw_name | id }}{% endfor %}) as _content,
    _load_id,
    _file,
    _line
{% if source.customer or source.role == "lookup" %}
from {{ with_derived(source, derived) }}
{% else %}
from (
    select
        *,
        left(md5(concat_ws(
            '|',
            {{ source.name | text }}{% for field in identifying %},
            coalesce({{ field.raw_name | id }}{{ "::double" if field.is_number }}::varchar, ''){% endfor %}

        )), 12) as _name
    from {{ with_derived(source, derived) }}
)
{% endif %}
