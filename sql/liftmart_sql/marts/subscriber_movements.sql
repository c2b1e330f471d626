{% from "macros/subscribers.sql" import as_of, exact %}
-- One row per customer and day on which their subscriptions or their price changed. The bridges add these up.
-- key: customer_id, movement_date
with periods as (
{% for source in sources %}
    {% set price = "coalesce(" ~ exact(moneys[source.name], money_type) ~ ", 0)" %}
    select customer_id, start_date, end_date, 1 as subscriptions, {{ price }} as amount
    from core.fct_{{ source.name }}
    {% if source.amount and source.key and source.arrived %}
    {% set key = keys[source.name] | map("id") | join(", ") %}
    -- A row that was overwritten keeps its earlier price until the day on which the new one arrived.
    union all
    select
        latest.customer_id,
        greatest(latest.start_date, earlier._from_date),
        least(latest.end_date, earlier._superseded_date),
        0,
        earlier._price - latest._price
    from (select *, {{ price }} as _price from staging.{{ source.name }} where _superseded_date is null) as latest
    inner join (
        select
            *,
            {{ price }} as _price,
            lag(_superseded_date) over (
                partition by {{ key }} order by _superseded_date, _known_date, _file, _line
            ) as _from_date
        from staging.{{ source.name }}
        where _superseded_date is not null
    ) as earlier using ({{ key }})
    {% endif %}
    {{ "union all" if not loop.last }}
{% endfor %}
),

changes as (
    select customer_id, movement_date, sum(sign * subscriptions)::integer as count_change, sum(sign * amount) as amount_change
    from (
        select *, unnest([start_date, end_date]) as movement_date, unnest([1, -1]) as sign
        from periods
        where customer_id <> {{ UNKNOWN }} and (end_date is null or end_date > start_date)
    )
    where movement_date < {{ as_of(sources) }}
    group by customer_id, movement_date
    having count_change <> 0 or amount_change <> 0
),

states as (
    select
        *,
        (sum(count_change) over so_far)::integer as running_count,
        sum(amount_change) over so_far as recurring_amount,
        lag(movement_date) over so_far as previous_date,
        lead(movement_date) over so_far as next_date
    from changes
    window so_far as (partition by customer_id order by movement_date rows unbounded preceding)
)

select
    customer_id,
    movement_date, -- The first day of the new state.
    case
        when previous_date is null then 'new'
        when running_count = count_change and movement_date < previous_date + {{ grace.sql }} then 'resumed'
        when running_count = count_change then 'reactivated'
        when running_count = 0 and next_date < movement_date + {{ grace.sql }} then 'paused'
        when running_count = 0 then 'churned'
        when amount_change > 0 then 'expansion'
        when amount_change < 0 then 'contraction'
        else 'other'
    end as movement, -- One of new, expansion, contraction, churned, reactivated, other, or paused and resumed for a gap of under {{ grace }}.
    count_change, -- The change in the number of their running subscriptions.
    running_count, -- Their running subscriptions from this day on.
    amount_change, -- The change in their price for a month.
    recurring_amount -- Their price for a month from this day on.
from states
order by customer_id, movement_date
