{% from "macros/sources.sql" import is_known, is_running %}
{% set cutoff = parts[0] | day %}
-- One row per dated target, cutoff and customer who was subscribed or active just before it.
{% for target, sources in members %}
select distinct
    {{ target.name | text }} as target, -- The target's name.
    {{ cutoff }} as cutoff_date,
    customer_id
from (
    {% for source in sources %}
    {% if source.role == "subscriptions" %}
    select customer_id from staging.{{ source.name }}
    where {{ is_running(cutoff) }} and {{ is_known(source, cutoff) }}
    {% elif parts[0].day == 1 %}
    select customer_id from marts.monthly_{{ source.name }}
    where month < {{ cutoff }} and last_date >= {{ cutoff }} - {{ target.lookback.sql }}
        {% if source.can_be_revised %}
        and known_month < {{ cutoff }} and (superseded_month is null or superseded_month >= {{ cutoff }})
        {% endif %}
    {% else %}
    select customer_id from staging.{{ source.name }}
    where event_date >= {{ cutoff }} - {{ target.lookback.sql }} and {{ is_known(source, cutoff) }}
    {% endif %}
    {{ "union all" if not loop.last }}
    {% endfor %}
)
where customer_id <> {{ UNKNOWN }}
    and exists (from marts.cutoffs where target = {{ target.name | text }} and cutoff_date = {{ cutoff }})
{{ "union all" if not loop.last }}
{% endfor %}
