{% from "macros/campaigns.sql" import OWN, is_sampled %}
{% from "macros/outcomes.sql" import labelled %}
-- A target's past scores whose labels are now known, with whether a campaign got in between.
with matured as (
    select score_date
    from marts.score_dates
    where target = {{ target.name | text }} and definition = {{ definition | text }}
{% if target.is_dated %}
        and score_date + {{ target.horizon.sql }}{{ " + " ~ target.grace.sql if target.kind == "cancellation" }}
        <= (select as_of_date from core.coverage where source = {{ target.source | text }})
{% endif %}
),

dates as (
    select score_date from matured
    qualify score_date in (min(score_date) over (partition by date_trunc('month', score_date)), max(score_date) over ())
    order by score_date desc
    limit {{ most_dates }}
),

past as (
    select customer_id, score_date as cutoff_date, score
    from marts.score_history
    semi join dates using (score_date)
    where target = {{ target.name | text }} and not was_labelled
    qualify {{ is_sampled(most, "count(*) over (partition by score_date)") }}
),

-- Campaigns take the highest scores, so those left alone are no fair sample. Each control stands in for the
-- contacted customers of its campaign.
reached as (
    select
        past.customer_id,
        past.cutoff_date,
        bool_or(not is_control) as is_contacted,
        bool_or(control_count = 0) as has_no_stand_in,
        product((treated_count + control_count) / greatest(control_count, 1)) as weight
    from past
    inner join marts.campaign_members as members
        on members.customer_id = past.customer_id
{% if target.is_dated %}
        and members.start_date >= past.cutoff_date
        and members.start_date < past.cutoff_date + {{ target.horizon.sql }}
{% else %}
        and (members.source = {{ OWN }} or members.start_date >= past.cutoff_date)
{% endif %}
    inner join marts.campaigns using (source, campaign)
    group by all
)

select
    past.cutoff_date as score_date,
    past.customer_id,
    past.score,
    labels.label as actual,
    coalesce(is_contacted, false) as is_contacted,
    coalesce(has_no_stand_in, false) as has_no_stand_in,
    coalesce(weight, 1) as weight
from past
{% if target.is_dated %}
inner join ({{ labelled(target, "select * from past", measure) }}) as labels using (customer_id, cutoff_date)
{% else %}
inner join marts.labels_{{ target.name }} as labels using (customer_id)
{% endif %}
left join reached on reached.customer_id = past.customer_id and reached.cutoff_date = past.cutoff_date
order by score_date, past.customer_id
