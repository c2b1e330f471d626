{% from "macros/intervals.sql" import Z, wilson %}
-- One row per feature of {{ target.name }} and bin of its values, with the outcome there.
-- Each customer counts once{{ ", at the latest cutoff with known labels" if target.is_dated }}.
-- key: feature, bin_number
with chosen as (
    select customer_id
    from marts.labels_{{ target.name }}
    where cutoff_date is not distinct from {{ cutoff | text }}::date
    order by md5_number_upper(customer_id), customer_id
    limit {{ most }}
),

sample as materialized (
    select training.*
    from marts.training_{{ target.name }} as training
    semi join chosen using (customer_id)
    {% if target.is_dated %}
    where cutoff_date = {{ cutoff | text }}::date
    {% endif %}
),

overall as (
    select count(*) as total_count, sum(label)::double as total, avg(label) as overall_mean, var_pop(label) as variance from sample
),

{% include "descriptive/bins.sql" %}


measured as (
    select
        *,
        label_sum / n as mean,
{% if is_binary %}
        -- In a bin that lacks a class, both shares grow by that of half a case of the rarer class. Its evidence
        -- then stays finite and keeps its sign.
        case when label_sum in (0, n) then 0.5 / least(total, total_count - total) else 0 end as padding,
        label_sum / nullif(total, 0) + padding as positive_share,
        (n - label_sum) / nullif(total_count - total, 0) + padding as negative_share,
        ln(positive_share / negative_share) as evidence,
        sum((positive_share - negative_share) * evidence) over (partition by feature) as information_value,
{% else %}
        null::double as evidence,
        null::double as information_value,
        {{ Z }} * sqrt(greatest(squares - n * pow(mean - overall_mean, 2), 0) / nullif(n - 1, 0) / n) as margin,
{% endif %}
        sum(n * pow(mean - overall_mean, 2)) over (partition by feature) / nullif(total_count * variance, 0) as explained_share
    from bins, overall
)

select
    {{ target.name | text }} as target, -- The target's name.
    feature, -- The column of the training mart.
    dense_rank() over (order by round(coalesce(information_value, explained_share), 9) desc, feature)::integer as feature_rank, -- 1 for the feature that tells most.
    row_number() over (partition by feature order by place nulls last)::integer as bin_number, -- The order of the bins.
    coalesce(bin, '(missing)') as bin, -- A value, a range of numbers, (other) or (missing).
    min_value, -- The smallest number in the bin.
    max_value, -- The largest number in the bin.
    n::bigint as customer_count, -- Customers in the bin, of at most {{ most }} in all.
    {{ "label_sum" if is_binary else "null" }}::bigint as positive_count, -- Those with the outcome. Null for an amount.
    mean as outcome, -- The rate of the outcome, or the mean amount.
    {{ wilson("label_sum", "n", "-") if is_binary else "mean - margin" }} as outcome_low, -- The lower end of its 95% interval: Wilson's for a rate.
    {{ wilson("label_sum", "n", "+") if is_binary else "mean + margin" }} as outcome_high, -- The upper end of its 95% interval.
    overall_mean as overall_outcome, -- The rate or mean of all the customers.
    case when overall_mean > 0 then mean / overall_mean end as lift, -- The bin's outcome over the overall one.
    evidence as weight_of_evidence, -- The log of the bin's share of positives over its share of negatives.
    information_value, -- Of the whole feature. Null for an amount.
    explained_share, -- The share of the outcome's variance that lies between the feature's bins.
    {{ is_binary }} as is_rate, -- False for an amount.
    {{ cutoff | text }}::date as cutoff_date -- The cutoff at which the customers are taken, if the target has any.
from measured
order by feature_rank, bin_number
