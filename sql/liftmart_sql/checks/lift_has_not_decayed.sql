-- The latest scores whose labels are known gave about the lift that the backtest promised. If not, expect less
-- of today's list, and see monitoring.performance.
-- severity: warn
select target, score_date, round(top_decile_lift, 2) as lift, round(backtest_top_decile_lift, 2) as promised
from monitoring.performance
where is_judged
qualify score_date = max(score_date) over (partition by target) and has_decayed
