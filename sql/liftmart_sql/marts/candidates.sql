{% from "macros/sources.sql" import lookup_joins %}
{# With `rows`, a query that has customer_id and cutoff_date, this adds the candidates to those rows alone. #}
-- One row per customer{{ " and cutoff" if target.is_dated }} of {{ target.name }}, with every column that its settings allow as a feature.
-- kind: view
select
{% if rows %}
    population.*,
{% elif target.is_dated %}
    population.customer_id,
    population.cutoff_date,
{% else %}
    customer.customer_id,
    null::date as cutoff_date, -- Null, as this target has no cutoffs.
{% endif %}
{% for candidate in candidates %}
    {{ candidate.sql }} as {{ candidate.name | id }},
{% endfor %}
{% if target.is_dated %}
from {{ "(" ~ rows ~ "\n)" if rows else "marts.population" }} as population
    {% for source in sources %}
inner join marts.features_{{ source.name }}
    on features_{{ source.name }}.customer_id = population.customer_id
    and features_{{ source.name }}.cutoff_date = population.cutoff_date
    {% endfor %}
    {% if joins_customer %}
left join core.dim_customer as customer on customer.customer_id = population.customer_id and customer.is_current
left join core.dim_customer as history
    on history.customer_id = population.customer_id
    and history.valid_from < population.cutoff_date
    and coalesce(history.valid_to, date '9999-12-31') >= population.cutoff_date
{{ lookup_joins(links) -}}
    {% endif %}
{% else %}
from marts.customer_360 as customer
    {% if rows %}
inner join ({{ rows }}
) as population on population.customer_id = customer.customer_id
    {% endif %}
{% endif %}
{% for table in tables %}
{% set alias = "own_" ~ table.partition(".")[2] %}
left join {{ table }} as {{ alias }}
    on {{ alias }}.customer_id::varchar = {{ "population" if target.is_dated else "customer" }}.customer_id
    {% if target.is_dated %}
    and {{ alias }}.cutoff_date = population.cutoff_date
    {% endif %}
{% endfor %}
{% if target.is_dated and not rows %}
where population.target = {{ target.name | text }}
{% endif %}
