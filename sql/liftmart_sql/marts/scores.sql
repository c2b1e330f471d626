-- One row per target and current customer: the champion's score, its rank and its three main reasons.
-- key: target, customer_id
with ranked as (
    select
        *,
        -- Ties break by a hash of the id, so that neither row order nor the id's own order decides.
        row_number() over (partition by target order by score desc, md5(customer_id)) as rank,
        count(*) over (partition by target) as customer_count
    from scored
)

select
    target, -- The target's name.
    customer_id, -- The customer's id, as text.
    score, -- A calibrated probability, or an expected amount.
    rank, -- 1 is the highest score.
    -- Group k of g ends at row floor(k * n / g + 0.5), as in the decile table.
    ceil((10 * rank - 5) / customer_count)::integer as decile, -- 1 is the top tenth.
    101 - ceil((100 * rank - 50) / customer_count)::integer as percentile, -- From 1 to 100, where 100 is highest.
    reason_1, -- The main reason for the score, in plain words.
    reason_2, -- The second reason.
    reason_3, -- The third reason.
    cutoff_date, -- The score uses what was known before this day. Null for a target without cutoffs.
    model, -- The champion's name.
    model_id -- The row of evaluation.models that gave the score.
from ranked
order by target, rank
