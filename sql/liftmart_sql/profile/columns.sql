{% from "macros/profile.sql" import defined, moment %}
{% macro numeric(value) %}if(is_number, {{ defined(value) }}, null){% endmacro %}
-- One row per column of each source and training mart. A personal column or an id gives only counts.
-- key: table_name, column_name
with totals as (
    select *, kind in ('number', 'boolean') as is_number
    from profile_kinds
    left join (
        from profile_counts
        union all by name
        select position, count, distinct_count, finite_count, min, max, mean, variance
        from profile_moments
        anti join profile_counts using (position)
    ) using (position)
),

shapes as (
    select
        position,
        finite_count::double as m,
        sqrt(m * greatest(m - 1, 0)) / (m - 2) * m3 / m2 ** 1.5 as skewness,
        (m - 1) / ((m - 2) * (m - 3)) * ((m + 1) * m4 / m2 ** 2 - 3 * (m - 1)) as kurtosis,
        m2 > 0 as varies
    from profile_moments
),

spreads as (
    select position, sum(n) as n, sum(within_1) as within_1, sum(within_2) as within_2, sum(within_3) as within_3
    from profile_classes
    group by position
),

{% if has_label %}
target as (
    select count(label) as total, any_value(centre) as centre, sum((label - centre) ** 2) as squares
    from profile_rows
    cross join (select favg(label) as centre from profile_rows)
    having min(label) < max(label)
),
{% endif %}

mixes as (
    select position, count(*) as class_count, 1 - fsum(share * share) as gini, abs(fsum(share * log2(share))) as entropy
    from profile_levels
    group by position
){{ ',' if has_label }}

{% if has_label %}
-- The share of the target's variance that lies between a column's classes. Missing is a class too.
explained as (
    select
        position,
        count(*) as class_count,
        any_value(total) as total,
        sum(label_count * (label_sum / label_count - centre) ** 2) / any_value(squares) as share
    from (
        select position, label_count, label_sum from profile_levels
        union all
        select position, label_count, label_sum from profile_classes anti join mixes using (position)
        union all
        select position, sum(label_count), sum(label_sum)
        from profile_values
        where text is null and (number is null or (isinf(number) and position not in (select position from mixes)))
        group by position
    )
    cross join target
    where label_count > 0
    group by position
)
{% endif %}

select
    column_name, -- The column.
    position, -- Its place in the table, from 1.
    if(kind = 'personal', null, data_type) as data_type, -- Its DuckDB type.
    kind, -- number, category, boolean, date, id or personal.
    {{ row_count }}::bigint as row_count, -- Rows in the table.
    coalesce(totals.count, 0) as count, -- Values that are not missing. NaN is missing.
    row_count - coalesce(totals.count, 0) as missing_count, -- Values that are missing.
    missing_count / nullif(row_count, 0) as missing_rate, -- Their share of the rows.
    coalesce(distinct_count, 0) as distinct_count, -- Different values, not counting the missing one.
    if(kind in ('number', 'date'), coalesce(totals.count - finite_count, 0), null) as infinite_count, -- Infinite values, which the other figures leave out.
    {{ numeric("mean") }} as mean, -- The mean. For a boolean, the share that is true.
    {{ numeric("variance") }} as variance, -- The variance, dividing by the count less one.
    {{ numeric("sqrt(variance)") }} as sd, -- The standard deviation.
    {{ numeric("min") }} as min, -- The lowest value.
{% for name, share in [("p01", "1%"), ("p05", "5%"), ("p25", "A quarter"), ("median", "Half"), ("p75", "Three quarters"), ("p95", "95%"), ("p99", "99%")] %}
    {{ numeric("quantiles[" ~ loop.index ~ "]") }} as {{ name }}, -- {{ share }} of the values lie below this.
{% endfor %}
    {{ numeric("max") }} as max, -- The highest value.
    {{ numeric("if(varies and m > 2, skewness, null)") }} as skewness, -- Positive with a long tail to the right. Corrected for the count.
    {{ numeric("if(varies and m > 3, kurtosis, null)") }} as kurtosis, -- Excess kurtosis, 0 for a normal distribution. Corrected for the count.
{% for r, normal in [(1, "0.6826894921370859"), (2, "0.9544997361036416"), (3, "0.9973002039367398")] %}
    if(kind = 'number', within_{{ r }} / spreads.n, null) as within_{{ r }}sd, -- The share within {{ r }} sd of the mean.
    if(within_{{ r }}sd is null, null, {{ normal }}::double) as normal_{{ r }}sd, -- That share for a normal distribution.
    if(within_{{ r }}sd is null, null, 1 - 1 / {{ r * r }}) as chebyshev_{{ r }}sd, -- The least that it can be, by Chebyshev's bound.
{% endfor %}
    if(kind = 'number', spreads.n - within_3, null)::bigint as outlier_count, -- Values beyond 3 sd. They are flagged, never removed.
    gini, -- Gini impurity of the classes, which is not a model's Gini.
    if(mixes.class_count = 1, 0, gini / (1 - 1 / mixes.class_count)) as relative_gini, -- From 0 for one class to 1 for equal classes.
    entropy, -- Entropy of the classes, in bits.
    if(mixes.class_count = 1, 0, entropy / log2(mixes.class_count)) as relative_entropy, -- From 0 for one class to 1 for equal classes.
    {{ moment("if(kind = 'date', min, null)") }} as earliest, -- The first date or time.
    {{ moment("if(kind = 'date', max, null)") }} as latest, -- The last date or time.
    null::double as target_correlation, -- Pearson's correlation with the target.
{% if has_label %}
    if(
        total > explained.class_count and kind <> 'id' and not is_target,
        sqrt(greatest(1 - (1 - explained.share) * (total - 1) / (total - explained.class_count), 0)),
        null
    ) as target_association, -- The correlation ratio of the target over the column's classes, less chance. From 0 to 1.
{% else %}
    null::double as target_association,
{% endif %}
    {{ is_sampled }} and kind not in ('id', 'personal') as is_sampled, -- Quantiles, shape, outliers, heterogeneity and associations come from a sample.
    if(kind in ('id', 'personal'), null, (select count(*) from profile_rows)) as studied_row_count -- The rows that those figures come from.
from totals
left join shapes using (position)
left join profile_quantiles using (position)
left join spreads using (position)
left join mixes using (position)
{% if has_label %}
left join explained using (position)
{% endif %}
order by position
