{% set dated = sources | selectattr("time") | list %}
-- One row per customer and version. A new version starts with each dated extract that changes a value.
-- key: customer_id, valid_from
with
{% for source in sources %}
from_{{ source.name }} as (
    {% if source.time %}
    select * from staging.{{ source.name }}
    semi join (
        select _load_id, _line
        from (
            select customer_id, extract_date, _content, _load_id, _line
            from staging.{{ source.name }}
            qualify row_number() over (
                partition by customer_id, extract_date order by _extracted_at desc, _file, _line
            ) = 1
        )
        qualify _content is distinct from lag(_content) over (partition by customer_id order by extract_date)
    ) using (_load_id, _line)
    {% else %}
    select * from (
        select * from staging.{{ source.name }}
        {% for test in tests %}
        union all by name
        select *, true as _is_{{ test.name }} from staging.{{ test.name }}
        {% endfor %}
    )
    qualify row_number() over (partition by customer_id order by _file, _line) = 1
    {% endif %}
),

{% endfor %}
everyone as (
    select distinct customer_id from (
    {% for source in sources %}
        select customer_id from from_{{ source.name }}{{ " union all" if facts or not loop.last }}
    {% endfor %}
    {% for source in facts %}
        select distinct customer_id from core.fct_{{ source.name }}{{ " union all" if not loop.last }}
    {% endfor %}
    )
),

versions as (
{% if dated %}
    select
        customer_id,
        coalesce(extract_date, date '1900-01-01') as valid_from,
        lead(extract_date) over (partition by customer_id order by extract_date) as valid_to
    from everyone
    left join (
    {% for source in dated %}
        select customer_id, extract_date from from_{{ source.name }}{{ " union" if not loop.last }}
    {% endfor %}
    ) using (customer_id)
{% else %}
    select customer_id, date '1900-01-01' as valid_from, null::date as valid_to from everyone
{% endif %}
)

select
    versions.customer_id, -- The customer's id, as text.
    versions.valid_from, -- The date of the extract that began this version, or 1900-01-01 if none is dated.
    versions.valid_to, -- The date of the next version, or null.
    versions.valid_to is null as is_current, -- This is the latest version.
    versions.customer_id = {{ UNKNOWN }} as is_unknown, -- This row stands for facts that name no customer or key.
{% for attribute in attributes %}
    from_{{ attribute.field.source }}.{{ attribute.field.name | id }} as {{ attribute.name | id }}, -- {{ attribute.field.header | comment }}
{% endfor %}
{% for test in tests %}
    coalesce(_is_{{ test.name }}, false) as _is_{{ test.name }}, -- The customer is in this test file.
{% endfor %}
{% for source in sources %}
    from_{{ source.name }}._file as _{{ source.name }}_file, -- The file that its {{ source.name }} columns came from.
    from_{{ source.name }}._line as _{{ source.name }}_line, -- Its line in that file.
{% endfor %}
from versions
{% for source in sources %}
{% if source.time %}
asof left join from_{{ source.name }}
    on from_{{ source.name }}.customer_id = versions.customer_id
    and from_{{ source.name }}.extract_date <= versions.valid_from
{% else %}
left join from_{{ source.name }} on from_{{ source.name }}.customer_id = versions.customer_id
{% endif %}
{% endfor %}
order by versions.customer_id, versions.valid_from
