{% from "macros/intervals.sql" import wilson %}
{% from "macros/sources.sql" import is_running, lookup_joins %}
-- One row per external lookup, level and area: its customers and their churn, against its population and scores.
-- key: lookup, level, area
with outcomes as (
{% if has_subscriptions %}
    -- The latest year whose ends are settled, or as much of it as the extract covers.
    with span as (
        select greatest((settled_date + 1 - interval 12 months)::date, first_date + 1, ends_known_date) as from_date, settled_date
        from marts.subscriber_coverage
    )
    select
        customer_id,
        coalesce(end_date <= settled_date, false)::integer as label,
        'churn from ' || from_date || ' to ' || settled_date as outcome
    from marts.subscriber_spells, span
    where {{ is_running("from_date") }} and from_date <= settled_date
{% elif target %}
    select customer_id, label, {{ target | text }} as outcome
    from marts.labels_{{ target }}
    where cutoff_date is not distinct from (select max(cutoff_date) from marts.labels_{{ target }})
{% else %}
    select null::varchar as customer_id, null::integer as label, null::varchar as outcome where false
{% endif %}
),

customers as (
    select
{% for map in maps %}
        {{ map.link.alias }}.{{ map.link.key | id }} as key_{{ loop.index }},
{% endfor %}
        count(*) as customer_count,
        {{ "count(spells.customer_id)" if has_subscriptions else "null::bigint" }} as subscriber_count,
        count(outcomes.label) as base_count,
        count(*) filter (where outcomes.label = 1) as outcome_count
    from core.dim_customer as customer
    {{ lookup_joins(links) | indent(4) }}
    left join outcomes on outcomes.customer_id = customer.customer_id
{% if has_subscriptions %}
    left join marts.subscriber_spells as spells on spells.customer_id = customer.customer_id and spells.end_date is null
{% endif %}
    where customer.is_current and not customer.is_unknown
    group by all
),

areas as (
{% for map in maps %}
    {% set key, counted = map.link.alias ~ "." ~ map.link.key | id, "subscriber_count" if has_subscriptions else "customer_count" %}
    select
        {{ map.link.lookup | text }} as lookup,
        level,
        coalesce(area, {{ UNKNOWN }}) as area,
        coalesce(sum(customer_count), 0) as customer_count,
        {{ "coalesce(sum(subscriber_count), 0)" if has_subscriptions else "null" }} as subscriber_count,
        coalesce(sum(base_count), 0) as base_count,
        coalesce(sum(outcome_count), 0) as outcome_count,
    {% for name in map.scores %}
        coalesce(
            sum(score_{{ loop.index }} * population) / nullif(sum(population) filter (where score_{{ loop.index }} is not null), 0),
            avg(score_{{ loop.index }})
        ) as {{ ("mean_" ~ name) | id }},
    {% endfor %}
        sum(population) as population,
        coalesce(sum({{ counted }}) filter (where population is not null), 0) / nullif(sum(population), 0) as penetration
    from (
        select
            counts.*,
    {% for sql in map.scores.values() %}
            {{ sql }}::double as score_{{ loop.index }},
    {% endfor %}
            {{ map.population or "null" }}::double as population,
            unnest([{{ map.levels | map("text") | join(", ") }}]) as level,
            unnest([{{ map.levels.values() | join("::varchar, ") }}::varchar]) as area
        from core.dim_{{ map.link.lookup }} as {{ map.link.alias }}
        {{ lookup_joins(map.further) | indent(8) }}
        full join (
            select key_{{ loop.index }} as key, sum(columns('_count$')) from customers group by all
        ) as counts on counts.key = {{ key }}
    )
    group by lookup, level, coalesce(area, {{ UNKNOWN }})
    {{ "union all by name" if not loop.last }}
{% endfor %}
)

select
    lookup, -- The external source.
    level, -- Its key, or a text column that groups its rows. Each level holds every customer once.
    area, -- The level's value.
    customer_count::bigint as customer_count, -- Customers past and present whose latest address is there.
    subscriber_count::bigint as subscriber_count, -- Those with a running subscription. Null without subscriptions.
    population, -- The sum of the lookup's population column, if it has one.
    penetration, -- {{ "Subscribers" if has_subscriptions else "Customers" }} for each head of population.
    (select min(outcome) from outcomes) as outcome, -- What the rate measures: churn over a span of days, or a target.
    base_count::bigint as base_count, -- Customers who could have had the outcome.
    outcome_count::bigint as outcome_count, -- Those who had it.
    outcome_count / nullif(base_count, 0) as outcome_rate, -- Their share.
    {{ wilson("outcome_count", "base_count", "-") }} as outcome_rate_low, -- The lower end of its 95% Wilson interval.
    {{ wilson("outcome_count", "base_count", "+") }} as outcome_rate_high, -- The upper end of its 95% Wilson interval.
{% for name in maps | map(attribute="scores") | map("list") | sum(start=[]) | unique %}
    {{ ("mean_" ~ name) | id }}, -- The mean of {{ name | comment }}, weighted by population where that is known.
{% endfor %}
from areas
order by lookup, level, area
