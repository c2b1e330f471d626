{% from "macros/profile.sql" import class_of %}
-- One row per column with a histogram. Class i begins at i * up / down, which is as round as a double can be.
-- The steps are materialized because DuckDB would otherwise spell out every earlier formula in each later one.
with spans as materialized (
    select
        position,
        min,
        max,
        mean,
        sqrt(variance) as sd,
        -- Where far values would squeeze the rest into a corner, equal classes cover the 1st to the 99th percentile.
        quantiles[7] > quantiles[1] and max - min > 3 * (quantiles[7] - quantiles[1]) as has_tails,
        if(has_tails, quantiles[1], min) as start,
        if(has_tails, quantiles[7], max) as stop,
        least(ceil(2 * cbrt(finite_count)), {{ most_classes }}) as class_count, -- Rice's rule.
        if(is_whole or kind = 'date', 1, 1e-300) as finest
    from profile_moments
    inner join profile_quantiles using (position)
    inner join profile_kinds using (position)
    where isfinite(max - min) and kind in ('number', 'date')
),

widths as materialized (
    select
        *,
        greatest((stop - start) / class_count, finest, abs(start) * 1e-14, abs(stop) * 1e-14) as width,
        floor(log10(width)) as power
    from spans
),

steps as materialized (
    select
        *,
        width / 10 ** power * (1 - 1e-9) as lead,
        case when lead <= 1 then 1 when lead <= 2 then 2 when lead <= 5 then 5 else 10 end * 10 ** greatest(power, 0) as up,
        10 ** greatest(-power, 0) as down
    from widths
)

select position, min, max, mean, sd, up, down, {{ class_of("start") }} as first_class, {{ class_of("stop") }} as last_class
from steps
