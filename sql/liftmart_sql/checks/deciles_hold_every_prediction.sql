-- A model's deciles add up to its held-out outcomes.
with tabled as (
    select target, model, scheme, sum(coalesce(responses, profit)) / sum(individuals) as mean_outcome
    from evaluation.deciles
    group by all
),

predicted as (
    select target, model, scheme, sum(weight * actual) / sum(weight) as mean_actual, sum(weight * abs(actual)) / sum(weight) as scale
    from evaluation.predictions
    group by all
)

select target, model, mean_outcome, mean_actual
from tabled
inner join predicted using (target, model, scheme)
where abs(mean_outcome - mean_actual) > 1e-6 * scale
