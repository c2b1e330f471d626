{% from "macros/sources.sql" import is_running %}
-- The last closing equals a plain count of the customers who had a running subscription that day.
select month, closing, count(distinct customer_id) as running_count
from (select month, closing from marts.subscriber_bridge order by month desc limit 1)
left join (
{% for source in sources %}
    select customer_id, start_date, end_date from core.fct_{{ source.name }} where customer_id <> {{ UNKNOWN }}
    {{ "union all" if not loop.last }}
{% endfor %}
) on {{ is_running("month + interval 1 month") }}
group by month, closing
having closing <> running_count
