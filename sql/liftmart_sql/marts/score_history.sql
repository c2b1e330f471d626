{% from "macros/sources.sql" import customer_id %}
-- One row per target, date and customer scored on it. A later run on the same date replaces that date's scores.
{% set dates = parts | map("day") | join(", ") %}
with kept as (
    select
        target,
        score_date,
        if(is_hashed, customer_id, {{ customer_id("customer_id", hides_ids) }}) as customer_id,
        score,
        was_labelled
    from history.scores
    where score_date in ({{ dates }})
),

latest as (
{% for target in targets %}
    select
        target,
        score_date,
        customer_id,
        score,
        {{ "false" if target.is_dated else "label is not null" }} as was_labelled
    from marts.scores
    inner join marts.score_dates using (target)
    {% if not target.is_dated %}
    left join marts.labels_{{ target.name }} using (customer_id)
    {% endif %}
    where target = {{ target.name | text }} and is_latest and score_date in ({{ dates }})
    {{ "union all" if not loop.last }}
{% endfor %}
),

-- A score given before the label was known is the one to judge, even if the label came on the same day.
blind as (
    select kept.* from kept
    semi join (select * from latest where was_labelled) using (target, score_date, customer_id)
    where not kept.was_labelled
)

select
    target, -- The target's name.
    score_date, -- The scores' cutoff or, for a target without cutoffs, the day of the run.
    customer_id, -- The customer's id, as text.
    score, -- A calibrated probability, or an expected amount.
    was_labelled -- The customer's label was already known, so the model had learned from it.
from (
    select * from kept anti join (select * from marts.score_dates where is_latest) using (target, score_date)
    union all
    select * from latest anti join blind using (target, score_date, customer_id)
    union all
    select * from blind
)
