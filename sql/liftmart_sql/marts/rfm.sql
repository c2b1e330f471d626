{% from "macros/subscribers.sql" import as_of %}
{# The fifth in which the middle of a block of equal values lies. #}
{% macro fifth(order) -%}
(1 + 5 * (rank() over (order by {{ order }}) - 1 + count(*) over (order by {{ order }})) // (2 * count(*) over ()))::integer
{%- endmacro %}
-- One row per events source and customer seen in it: how lately, how often and for how much, each scored from 1 to 5.
-- key: source, customer_id
with scored as (
{% for source in sources %}
    select
        {{ source.name | text }} as source,
        {{ (moneys[source.name].name if moneys[source.name] else none) | text }}::varchar as measure,
        *,
        {{ fifth("recency_days desc") }} as recency_score,
        {{ fifth("frequency") }} as frequency_score,
        {{ fifth("monetary") if moneys[source.name] else "null::integer" }} as monetary_score,
        coalesce(sum(active_months) over () >= 0.97 * nullif(sum(possible_months) over (), 0), false) as is_scheduled
    from (
        select
            customer_id,
            min(first_date) as first_date,
            max(last_date) as last_date,
            sum(event_count)::bigint as event_count,
            ({{ as_of([source]) }} - max(last_date))::integer as recency_days,
            sum(day_count)::integer as frequency,
            sum(amount)::{{ money_type }} as monetary,
            -- Of the months between their first and their last, which are active by definition.
            greatest(count(*) - 2, 0) as active_months,
            greatest(date_diff('month', min(month), max(month)) - 1, 0) as possible_months
        from marts.activity_{{ source.name }}
        group by customer_id
    )
    {{ "union all" if not loop.last }}
{% endfor %}
)

select
    source, -- The events source.
    customer_id,
    first_date, -- Their first active day.
    last_date, -- Their last active day.
    event_count, -- The number of their rows.
    recency_days, -- Days since their last active day.
    frequency, -- The number of days on which they were active, so that an order of many lines counts once.
    monetary, -- Their total of the measure.
    measure, -- The column that is added up as money, or null if the source has none.
    recency_score, -- 5 for the most recent fifth. Equal values get equal scores.
    frequency_score, -- 5 for the most frequent fifth.
    monetary_score, -- 5 for the fifth with the highest totals.
    case
        when recency_score >= 4 and worth >= 4 then 'Champions'
        when recency_score >= 4 and frequency = 1 then 'New'
        when recency_score >= 4 then 'Promising'
        when recency_score = 3 and worth >= 4 then 'Loyal'
        when recency_score = 3 then 'Need attention'
        when worth >= 4 then 'Cannot lose'
        when worth >= 2.5 then 'At risk'
        when recency_score = 2 then 'Hibernating'
        else 'Lost'
    end as segment, -- A name for the three scores together.
    is_scheduled -- Hardly any customer skips a month, as with bills or meter readings, so recency says little about them.
from (select *, (frequency_score + coalesce(monetary_score, frequency_score)) / 2 as worth from scored)
order by source, customer_id
