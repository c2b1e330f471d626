{% from "macros/intervals.sql" import Z %}
{% from "macros/sources.sql" import lookup_joins %}
-- One row per segment and month of tenure: the Kaplan-Meier estimate of the share of customers whose first spell
-- of service lasts longer, with its 95% interval.
-- key: attribute, segment, tenure_months
with lives as (
    select
        customer_id,
        start_date,
        -- Where earlier leavers are missing, a customer is at risk only from the day on which ends are known.
        greatest(ends_known_date - 1 - start_date, 0) as entry_day,
        least(end_date, settled_date) - start_date as exit_day,
        coalesce(end_date <= settled_date, false) as has_churned
    from marts.subscriber_spells, marts.subscriber_coverage
    where spell_number = 1 and start_date >= first_date
),

-- The version in force when they joined or, failing that, their first.
versions as (
    select customer.*
    from core.dim_customer as customer
    inner join lives using (customer_id)
    where valid_to is null or valid_to > lives.start_date
    qualify valid_from = min(valid_from) over (partition by customer_id)
),

labelled as (
    select 'all' as attribute, 'All customers' as segment, true as is_known_in_time, entry_day, exit_day, has_churned
    from lives
{% for split in splits %}
    union all
    select
        {{ split.name | text }},
    {% if split.source %}
        coalesce(segment, {{ UNKNOWN }}), {{ split.is_known_in_time }}, entry_day, exit_day, has_churned
    from lives
    inner join (
        select facts.customer_id, facts.start_date, min({{ split.sql }}::varchar) as segment
        from core.fct_{{ split.source }} as facts
        {{ lookup_joins(split.links) | indent(8) }}
        where facts.end_date is null or facts.end_date > facts.start_date
        group by all
    ) using (customer_id, start_date)
    {% else %}
        coalesce({{ split.sql }}::varchar, {{ UNKNOWN }}),
        {{ split.is_known_in_time }},
        {# Only those who lasted until an extract have a value, so they are at risk in its segment from then on. #}
        {{ "greatest(lives.entry_day, customer.valid_from - lives.start_date)" if split.is_dated else "lives.entry_day" }},
        lives.exit_day,
        lives.has_churned
    from lives
    inner join versions as customer on customer.customer_id = lives.customer_id
    {{ lookup_joins(split.links) | indent(4) }}
    {{ "where customer.valid_from > date '1900-01-01'" if split.is_dated }}
    {% endif %}
{% endfor %}
),

days as (
    select attribute, segment, is_known_in_time, day, sum(entered) as entered, sum(exited) as exited, sum(churned) as churned
    from (
        select
            *,
            unnest([entry_day, exit_day]) as day,
            unnest([1, 0]) as entered,
            unnest([0, 1]) as exited,
            unnest([0, has_churned::integer]) as churned
        from labelled
        where exit_day > entry_day
    )
    group by all
),

curves as (
    select
        *,
        product(case when churned > 0 then 1 - churned / at_risk else 1 end) over so_far as survival,
        sum(case when churned > 0 and churned < at_risk then churned / at_risk / (at_risk - churned) else 0 end) over so_far as greenwood,
        sum(churned) over so_far as churned_so_far
    from (
        select *, sum(entered - exited) over so_far as remaining, remaining - entered + exited as at_risk
        from days
        window so_far as (partition by attribute, segment order by day)
    )
    window so_far as (partition by attribute, segment order by day)
),

grid as (
    select *, floor(tenure_months * 365.25 / 12 + 0.5)::integer as tenure_days
    from (
        select
            attribute,
            segment,
            sum(entered)::bigint as customer_count,
            max(day) as last_day,
            unnest(range(max(day) // 30 + 1))::integer as tenure_months
        from days
        group by attribute, segment
        -- A segment that nobody was watched in from their start would seem to lose no one until then.
        having min(day) <= 31
    )
    where tenure_days <= last_day
)

select
    grid.attribute, -- What the customers are split by, or all.
    grid.segment, -- Its value when they joined.
    tenure_months, -- Months since their first subscription began.
    tenure_days, -- The same in days, at 365.25 a year.
    customer_count, -- Customers in the segment.
    (case when day = tenure_days and day > 0 then at_risk else remaining end)::bigint as at_risk_count, -- Those who were observed at this tenure.
    churned_so_far::bigint as churned_count, -- Those who were seen to leave by this tenure.
    survival, -- The share that stays longer.
{% for name, sign, word in [("low", "+", "lower"), ("high", "-", "upper")] %}
    case
        when survival in (0, 1) then survival
        else pow(survival, exp({{ sign }}{{ Z }} * sqrt(greenwood) / -ln(survival)))
    end as survival_{{ name }}, -- The {{ word }} end of its 95% interval, by Greenwood's formula on the log-log scale.
{% endfor %}
    is_known_in_time -- False where the attribute is undated, so that it may be a result of leaving or staying.
from grid
asof inner join curves on curves.attribute = grid.attribute and curves.segment = grid.segment and curves.day <= tenure_days
order by grid.attribute <> 'all', grid.attribute, grid.segment, tenure_months
