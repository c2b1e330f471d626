{% from "macros/campaigns.sql" import held_out, is_sampled %}
-- The features of a target's current customers, and of those on whom its model was judged.
{% if target.is_dated %}
with sides as (
    select distinct cutoff_date, false as _is_current from ({{ held_out(target) }})
    union all
    select cutoff_date, true from marts.cutoffs where target = {{ target.name | text }} and is_scoring
),

chosen as (
    select customer_id, cutoff_date, _is_current
    from marts.population
    inner join sides using (cutoff_date)
    where target = {{ target.name | text }}
{% else %}
with chosen as (
    select customer_id, label is null as _is_current
    from marts.candidates_{{ target.name }}
    left join marts.labels_{{ target.name }} using (customer_id)
{% endif %}
    qualify {{ is_sampled(most, "count(*) over (partition by _is_current)") }}
)

select
    _is_current,
{% for feature in features %}
    candidates.{{ feature | id }},
{% endfor %}
from chosen
inner join marts.candidates_{{ target.name }} as candidates using (customer_id{{ ", cutoff_date" if target.is_dated }})
