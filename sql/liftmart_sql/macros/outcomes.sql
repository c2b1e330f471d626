{# One row per unbroken spell of service. Overlaps, plan changes and gaps shorter than `grace` join up. #}
{% macro spells(source, grace) %}
select
    customer_id,
    min(start_date) as start_date,
    case when count(end_date) = count(*) then max(end_date) end as end_date
from (
    select *, count(*) filter (where is_new) over (partition by customer_id order by start_date) as spell
    from (
        select
            customer_id,
            start_date,
            end_date,
            max(coalesce(end_date, date '9999-01-01')) over (
                partition by customer_id order by start_date, end_date rows between unbounded preceding and 1 preceding
            ) as served_until,
            start_date > served_until and start_date >= served_until + {{ grace.sql }} as is_new
        from core.fct_{{ source }}
        where end_date is null or end_date > start_date
    )
)
group by customer_id, spell
{% endmacro %}

{# The label of each (customer_id, cutoff_date) row of `members`. The caller sees to it that the windows have closed.
   `measure` is the column that an amount target adds up. `only_running` leaves out members of a cancellation
   target who turn out to have left before the cutoff, as they can neither leave nor stay. #}
{% macro labelled(target, members, measure=none, only_running=false) %}
{% set window_end = "members.cutoff_date + " ~ target.horizon.sql %}
select
    members.customer_id,
    members.cutoff_date,
{% if target.kind == "cancellation" %}
    (count(*) filter (where spells.end_date < {{ window_end }}) > 0)::integer as label -- 1 if their service ended within {{ target.horizon }}, and did not resume within {{ target.grace }}.
from ({{ members }}) as members
{{ "inner" if only_running else "left" }} join ({{ spells(target.source, target.grace) }}) as spells
    on spells.customer_id = members.customer_id
    and spells.start_date < members.cutoff_date
    and coalesce(spells.end_date, date '9999-12-31') >= members.cutoff_date
{% else %}
    {% if target.kind == "amount" %}
    round(coalesce(sum(events.{{ measure | id }}), 0), 6)::double as label -- Their total {{ measure }} within {{ target.horizon }}.
    {% else %}
    (count(events.event_date) {{ "=" if target.kind == "inactivity" else ">" }} 0)::integer as label -- 1 if they had {{ "no" if target.kind == "inactivity" else "any" }} {{ target.source }} within {{ target.horizon }}.
    {% endif %}
from ({{ members }}) as members
left join core.fct_{{ target.source }} as events
    on events.customer_id = members.customer_id
    and events.event_date >= members.cutoff_date
    and events.event_date < {{ window_end }}
{% endif %}
group by members.customer_id, members.cutoff_date
{% endmacro %}
