{% from "macros/sources.sql" import is_running %}
{% from "macros/subscribers.sql" import bridge_months, customer_months, exact, per_customer %}
-- One row per whole month, in monthly recurring revenue at that month's prices: opening + new + reactivated +
-- expansion - contraction - churned = closing. It compares each customer's price at the two ends of the month.
-- key: month
with moved as (
    select
        month,
        sum(closing_amount - opening_amount) as net,
        sum(closing_amount) filter (where not was_running and new > 0) as new,
        sum(closing_amount) filter (where not was_running and new = 0) as reactivated,
        sum(greatest(closing_amount - opening_amount, 0)) filter (where was_running and is_running) as expansion,
        sum(greatest(opening_amount - closing_amount, 0)) filter (where was_running and is_running) as contraction,
        sum(opening_amount) filter (where not is_running) as churned,
        sum(opening_amount) filter (where is_paused) as paused
    from ({{ customer_months() }})
    group by month
),

months as (
    select
        months.*,
        coalesce(columns(moved.* exclude (month)), 0),
        coalesce(sum(net) over (order by month rows between unbounded preceding and 1 preceding), 0) as opening,
        coalesce(sum(net) over (order by month), 0) as closing
    from ({{ bridge_months() }}) as months
    left join moved using (month)
),

unassigned as (
    select month, sum(amount) as amount
    from months
    inner join (
    {% for source in sources if source.amount %}
        select start_date, end_date, {{ exact(moneys[source.name], money_type) }} as amount
        from core.fct_{{ source.name }}
        where customer_id = {{ UNKNOWN }}
        {{ "union all" if not loop.last }}
    {% endfor %}
    ) on {{ is_running("month + interval 1 month") }}
    group by month
)

select
    month, -- The first day of the month.
    months.opening, -- Recurring revenue on the last day of the month before.
    months.new, -- From customers whose first subscription began.
    months.reactivated, -- From former subscribers who came back.
    expansion, -- Rises in the price of those who stayed.
    contraction, -- Falls in the price of those who stayed.
    months.churned, -- The opening price of those without service on the month's last day.
    months.closing, -- Recurring revenue on the month's last day.
    months.paused, -- The part of churned from customers who were back within {{ grace }}.
    coalesce(unassigned.amount, 0) as unassigned, -- Recurring revenue on the last day that names no customer. It is not in closing.
    case when not months.is_survivors_only then
        (months.churned - months.paused) / nullif(months.opening, 0)
    end as churn_rate, -- Churned, less paused, as a share of opening.
    case when not months.is_survivors_only then
        (months.opening + expansion - contraction - months.churned + months.paused) / nullif(months.opening, 0)
    end as net_revenue_retention, -- What the opening customers pay at the month's end, as a share of opening. A pause is no loss.
    {{ per_customer("months.closing", "subscribers.closing") }} as arpu, -- Closing for each closing subscriber.
    months.is_settled,
    months.is_survivors_only
from months
inner join marts.subscriber_bridge as subscribers using (month)
left join unassigned using (month)
order by month
