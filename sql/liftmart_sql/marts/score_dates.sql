-- One row per target and date whose scores are kept.
-- key: target, score_date
with scored as (
    select
        target,
        any_value(cutoff_date) as cutoff_date,
        any_value(model_id) as model_id,
        md5(concat(count(*), ' ', any_value(model_id), ' ', bit_xor(md5_number_lower(customer_id || score)))) as stamp
    from marts.scores
    group by all
),

latest as (
    select
        target,
        coalesce(
            cutoff_date,
            (select max(score_date) from history.score_dates as kept where kept.target = scored.target and kept.stamp = scored.stamp),
            getvariable('run_started_at')::date
        ) as score_date,
        case target
{% for name, definition in definitions.items() %}
            when {{ name | text }} then {{ definition | text }}
{% endfor %}
        end as definition,
        model_id,
        stamp
    from scored
)

select
    target, -- The target's name.
    score_date, -- The scores' cutoff or, for a target without cutoffs, the day of the run.
    definition, -- What the target's label meant on that date.
    model_id, -- The model that gave the scores.
    stamp, -- A fingerprint of the scores.
{% for figure in ("auc", "auc_low", "auc_high", "top_decile_lift", "top_decile_lift_low", "top_decile_lift_high", "calibration_error") %}
    {{ figure }} as backtest_{{ figure }}, -- That model's {{ figure }} on held-out rows.
{% endfor %}
    true as is_latest -- These are the scores of marts.scores.
from latest
left join (select * from evaluation.summary where is_champion) using (target)
union all
select *, false from history.score_dates anti join latest using (target, score_date)
order by target, score_date
