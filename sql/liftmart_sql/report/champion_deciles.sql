-- A champion's decile table, as a run's summary shows it.
select
    decile,
    individuals,
    {{ "responses, response_rate" if is_binary else "profit, mean_profit" }},
    lift,
    cum_lift,
    cum_lift_low,
    cum_lift_high,
    cum_capture
from evaluation.deciles
where target = {{ target | text }} and model = {{ model | text }}
order by decile
