-- An end date is the first day without service. Where most returns come one day after an end, the ends seem to
-- be last days of service, and the bridges count a renewal at a month's end as churned. If so, set end_is_last_day = true.
-- severity: warn
select count(*) filter (where gap_days = 1) as next_day_count, count(*) as return_count
from (
    select movement, movement_date - lag(movement_date) over (partition by customer_id order by movement_date) as gap_days
    from marts.subscriber_movements
    where movement in ('paused', 'resumed', 'churned', 'reactivated')
)
where movement in ('resumed', 'reactivated')
having next_day_count >= 10 and next_day_count > return_count / 2
