-- One row per column with a histogram. Class i begins at i * up / down, which is as round as a double can be.
-- Where a few far values would squeeze the rest into a corner, the equal classes cover the 1st to the 99th percentile.
select
    position,
    min,
    max,
    mean,
    sqrt(variance) as sd,
    quantiles[7] > quantiles[1] and max - min > 3 * (quantiles[7] - quantiles[1]) as has_tails,
    if(has_tails, quantiles[1], min) as start,
    if(has_tails, quantiles[7], max) as stop,
    greatest(
        (stop - start) / least(ceil(2 * cbrt(finite_count)), {{ most_classes }}),
        if(is_whole or kind = 'date', 1, 1e-300),
        greatest(abs(start), abs(stop)) * 1e-14
    ) as least_width,
    floor(log10(least_width)) as power,
    list_min(list_filter([1, 2, 5, 10], lambda step: step * 10 ** power >= least_width * (1 - 1e-9))) as step,
    step * 10 ** greatest(power, 0) as up,
    10 ** greatest(-power, 0) as down,
    floor(start * down / up) as first_guess,
    floor(stop * down / up) as last_guess,
    first_guess + (start >= (first_guess + 1) * up / down)::int - (start < first_guess * up / down)::int as first_class,
    last_guess + (stop >= (last_guess + 1) * up / down)::int - (stop < last_guess * up / down)::int as last_class
from profile_moments
inner join profile_quantiles using (position)
inner join profile_kinds using (position)
where isfinite(max - min) and kind in ('number', 'date')
