{% from "macros/subscribers.sql" import per_customer %}
{# Every whole month of each cohort's life, whether or not anybody was active in it. #}
{% macro grid(members, as_of_date) %}
select
    cohort_month,
    count(*) as cohort_size,
    unnest(generate_series(cohort_month, date_trunc('month', {{ as_of_date }}) - interval 1 month, interval 1 month))::date as month
from {{ members }}
group by cohort_month, {{ as_of_date }}
{% endmacro %}
-- One row per source, month in which customers began, and whole month since: how many were still there, and their money.
-- key: source, cohort_month, month
with
{% if subscriptions %}
subscribers as (
    select customer_id, date_trunc('month', start_date)::date as cohort_month, as_of_date
    from marts.subscriber_spells, marts.subscriber_coverage
    -- Of a cohort that began before the ends are known, only the survivors are in the extract.
    where spell_number = 1 and start_date >= first_date and coalesce(cohort_month >= ends_known_date, true)
),

{% endif %}
{% for source in events %}
members_of_{{ source.name }} as (
    select customer_id, min(month) as cohort_month, as_of_date
    from marts.activity_{{ source.name }}
    inner join core.coverage on source = {{ source.name | text }} and last_date >= coverage.first_date
    group by customer_id, as_of_date
),

{% endfor %}
cells as (
{% if subscriptions %}
    {% set has_amount = subscriptions | selectattr("amount") | list %}
    select
        {{ subscriptions | map(attribute="name") | join(" + ") | text }} as source,
        'subscriptions' as role,
        {{ "'recurring_amount'" if has_amount else "null" }}::varchar as measure,
        grid.*,
        sum(net_count) over so_far as active_count,
        {{ "(sum(net_amount) over so_far)" if has_amount else "null" }}::{{ money_type }} as amount,
        false as is_opening_cohort
    from ({{ grid("subscribers", "as_of_date") }}) as grid
    left join (
        select
            cohort_month,
            date_trunc('month', movement_date)::date as month,
            count(*) filter (where movement in ('new', 'reactivated')) - count(*) filter (where movement = 'churned') as net_count,
            sum(amount_change) as net_amount
        from marts.subscriber_movements
        inner join subscribers using (customer_id)
        group by all
    ) using (cohort_month, month)
    window so_far as (partition by cohort_month order by month)
    {{ "union all" if events }}
{% endif %}
{% for source in events %}
    select
        {{ source.name | text }} as source,
        'events' as role,
        {{ (moneys[source.name].name if moneys[source.name] else none) | text }}::varchar as measure,
        grid.*,
        coalesce(active_count, 0) as active_count,
        {{ "coalesce(amount, 0)" if moneys[source.name] else "null" }}::{{ money_type }} as amount,
        cohort_month = min(cohort_month) over () as is_opening_cohort
    from ({{ grid("members_of_" ~ source.name, "as_of_date") }}) as grid
    left join (
        select cohort_month, month, count(*) as active_count, sum(amount) as amount
        from marts.activity_{{ source.name }}
        inner join members_of_{{ source.name }} using (customer_id)
        group by all
    ) using (cohort_month, month)
    {{ "union all" if not loop.last }}
{% endfor %}
)

select
    source, -- An events source, or all the subscriptions sources together.
    role, -- Either subscriptions or events.
    cohort_month, -- The month of their first subscription or event.
    date_diff('month', cohort_month, month)::integer as month_number, -- Months since then, from 0.
    month, -- The first day of the month.
    cohort_size, -- Customers who began in the cohort's month.
    active_count::bigint as active_count, -- Those who were subscribed at the month's end (or only paused), or had an event in it.
    active_count / cohort_size as retention_rate, -- Their share of the cohort.
    amount, -- The cohort's recurring revenue at the month's end, or its total of the measure in the month.
    {{ per_customer("sum(amount) over (partition by source, cohort_month order by month)", "cohort_size") }} as cumulative_amount_per_customer, -- The amounts so far, for each customer who began.
    measure, -- The column that is added up as money, or null if the source has none.
    is_opening_cohort -- The first month of an events source, which also holds those who were customers before.
from cells
order by source, cohort_month, month
