-- The customers who were contacted within {{ rest }} of a start.
{% set since = start | day ~ " - " ~ rest.sql %}
select customer_id
from history.assignments
inner join history.campaigns using (campaign)
inner join people using (real_id)
where not is_control and not is_cancelled and start_date > {{ since }}
{% for source in contacts %}
union
select customer_id from core.fct_{{ source.name }} where not is_control and event_date > {{ since }}
{% endfor %}
