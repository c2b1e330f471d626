-- One row per target, model and scheme, best first: its held-out figures, its training figures and its verdict.
-- key: target, model, scheme
with training as (
    select target, model, scheme, avg(train_auc) as train_auc, avg(train_error_rate) as train_error_rate, avg(train_rmse) as train_rmse
    from evaluation.folds
    group by all
)

select
    summary.target,
    summary.model,
    summary.scheme,
    summary.is_champion,
    summary.auc,
    summary.auc_low,
    summary.auc_high,
    training.train_auc, -- The mean over folds of the AUC on the rows that trained the model.
    summary.top_decile_lift,
    summary.upper_lift,
    summary.upper_lift_low,
    summary.upper_lift_high,
    summary.error_rate,
    training.train_error_rate, -- The mean over folds of the error rate on the rows that trained the model.
    summary.rmse,
    training.train_rmse, -- The mean over folds of the error on the rows that trained the model.
    comparisons.verdict -- Its lift against the champion's, in plain words.
from evaluation.summary
inner join training using (target, model, scheme)
left join evaluation.comparisons
    on comparisons.target = summary.target
    and comparisons.model = summary.model
    and comparisons.scheme = summary.scheme
    and comparisons.metric = 'upper_lift'
order by summary.target, summary.upper_lift desc nulls last, summary.model
