{% from "macros/campaigns.sql" import held_out, is_sampled %}
-- A sample of a target's current customers, and of those on whom its model was judged.
{% if target.is_dated %}
with judged as (select distinct cutoff_date from ({{ held_out(target) }})),

span as (select min(cutoff_date) as first_date, max(cutoff_date) as last_date from judged),

cutoffs as (select * from marts.cutoffs where target = {{ target.name | text }}),

today as (select cutoff_date as today from cutoffs where is_scoring),

sides as (
    select cutoff_date, 'judged' as _side from judged
    union all
    select today, 'current' from today
    union all
    -- As long before the judged cutoffs as today is after them, to show how much moves as a matter of course.
    select arg_min(cutoff_date, (abs((first_date - cutoff_date) - (today - last_date)), cutoff_date)), 'earlier'
    from cutoffs, span, today
    where cutoff_date < first_date
),

chosen as (
    select customer_id, cutoff_date, _side
    from marts.population
    inner join sides using (cutoff_date)
    where target = {{ target.name | text }}
{% else %}
with chosen as (
    select customer_id, candidates.cutoff_date, if(label is null, 'current', 'judged') as _side
    from marts.candidates_{{ target.name }} as candidates
    left join marts.labels_{{ target.name }} using (customer_id)
{% endif %}
    qualify {{ is_sampled(most, "count(*) over (partition by _side)") }}
)

from chosen
