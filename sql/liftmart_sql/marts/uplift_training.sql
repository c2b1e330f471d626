{% from "macros/campaigns.sql" import IN_FILE %}
-- One row per outcome that an uplift model learns from. Campaigns are thinned at random to one share of
-- controls, so that which campaign a customer was in says nothing of their arm.
with known as (
{% for target in targets %}
    select outcomes.*, candidates.cutoff_date
    from marts.campaign_outcomes as outcomes
    {% if target.is_dated %}
    asof inner join marts.cutoffs on cutoffs.target = outcomes.target and cutoffs.cutoff_date <= outcomes.start_date
    inner join marts.population as candidates
        on candidates.target = outcomes.target
        and candidates.customer_id = outcomes.customer_id
        and candidates.cutoff_date = cutoffs.cutoff_date
    where outcomes.target = {{ target.name | text }} and outcome is not null
    {% else %}
    inner join marts.labels_{{ target.name }} as candidates using (customer_id)
    -- After any other campaign, undated columns may show what the contact did.
    where target = {{ target.name | text }} and source = {{ IN_FILE }}
    {% endif %}
    {{ "union all" if not loop.last }}
{% endfor %}
),

counted as (
    select
        *,
        -- Sums, as a filtered count over a window takes quadratic time.
        sum(is_control::integer) over (partition by target, source, campaign) as control_count,
        sum((not is_control)::integer) over (partition by target, source, campaign) as treated_count,
        row_number() over (
            partition by target, source, campaign, is_control order by md5(campaign || customer_id)
        ) as place
    from known
    qualify control_count > 0 and treated_count > 0
),

pooled as (
    select target, count(*) filter (where is_control) / count(*) filter (where not is_control) as odds
    from counted
    group by all
)

select
    target,
    source,
    campaign,
    customer_id,
    cutoff_date, -- The features are those of this cutoff, the last on or before the contact.
    not is_control as is_treated, -- The customer was in any arm but the control.
    outcome
from counted
inner join pooled using (target)
where place <= round(if(is_control, treated_count * odds, control_count / odds))
order by target, source, campaign, customer_id
