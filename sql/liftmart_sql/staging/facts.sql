{% from "macros/sources.sql" import customer_id, known_date, with_derived %}
-- Every version of every row of {{ source.name }}, with the standard columns and the personal ones. Private.
-- kind: view
select
    coalesce({{ customer_id(raw(source.customer), hides_ids) }}, {{ UNKNOWN }}) as customer_id,
{% if source.role == "subscriptions" %}
    cast({{ raw(source.start) }} as date) as start_date,
    {% if source.end_is_last_day %}
    nullif(cast({{ raw(source.end) }} as date), date '9999-12-31') + 1 as end_date,
    {% else %}
    cast({{ raw(source.end) }} as date) as end_date,
    {% endif %}
    {% if source.amount %}
    {{ raw(source.amount) }} as recurring_amount,
    {% endif %}
{% else %}
    cast({{ raw(source.time) }} as date) as event_date,
{% endif %}
{% if source.role == "contacts" %}
    coalesce({{ raw(source.campaign) }}, {{ UNKNOWN }}) as campaign,
    {{ raw(source.arm) if source.arm else "cast(null as varchar)" }} as arm,
    {% if source.control is not none %}
    coalesce(lower({{ raw(source.arm) }}) = lower(trim({{ source.control | text }})), false) as is_control,
    {% else %}
    false as is_control,
    {% endif %}
{% endif %}
{% for field in fields %}
    {{ field.raw_name | id }} as {{ field.name | id }},
{% endfor %}
    {{ known_date(source, raw) }} as _known_date,
{% if source.key %}
    _superseded_date,
{% endif %}
    _load_id,
    _file,
    _line
from {{ with_derived(source, derived) }} as loaded
{% if source.key %}
left join staging.{{ source.name }}_superseded using (_load_id, _line)
{% endif %}
