{% from "macros/subscribers.sql" import bridge_months, customer_months %}
-- One row per whole month, in customers: opening + new + reactivated - churned = closing.
-- key: month
with moved as (
    select
        month,
        sum(is_running::integer - was_running::integer) as net,
        sum(new) as new,
        sum(reactivated) as reactivated,
        sum(churned) as churned,
        count(*) filter (where is_resumed) as resumed,
        count(*) filter (where is_paused) as paused,
        count(*) filter (where was_running and churned > 0) as lost
    from ({{ customer_months() }})
    group by month
),

months as (
    select
        months.*,
        coalesce(columns(moved.* exclude (month)), 0)::bigint,
        coalesce(sum(net) over (order by month rows between unbounded preceding and 1 preceding), 0)::bigint as opening,
        coalesce(sum(net) over (order by month), 0)::bigint as closing
    from ({{ bridge_months() }}) as months
    left join moved using (month)
)

select
    month, -- The first day of the month.
    opening, -- Customers with service on the last day of the month before.
    new, -- Customers whose first subscription began.
    reactivated + resumed as reactivated, -- Former subscribers who came back.
    churned + paused as churned, -- Customers whose last running subscription ended. A plan change does not count.
    closing, -- Customers with service on the month's last day.
    paused, -- Those of churned who were back within {{ grace }}, but after the month's end.
    resumed, -- Those of reactivated who had been away for under {{ grace }}.
    lost, -- Those of opening who left and were not back within {{ grace }}: churn as a cancellation target means it.
    case when not is_survivors_only then lost / nullif(opening, 0) end as churn_rate, -- Lost as a share of opening.
    is_settled, -- False while some of those who left could still be back within {{ grace }}.
    is_survivors_only -- The extract lacks those who left this early, so the counts are too low and the rates are null.
from months
where not is_earlier
order by month
