{% from "macros/campaigns.sql" import OWN %}
-- One row per campaign: its size and, where liftmart drew it, the model, data and seed behind it.
-- key: source, campaign
/* Assignments: {{ stamp }} */
with counted as (
    select
        source,
        campaign,
        min(start_date) as start_date,
        count(*) filter (where not is_control) as treated_count,
        count(*) filter (where is_control) as control_count
    from marts.campaign_members
    group by all
),

drawn as (
    select {{ OWN }} as source, *
    from history.campaigns
    left join (select campaign, count(*) as kept_count from history.assignments group by all) using (campaign)
)

select
    source, -- The contacts source, "liftmart campaign" for one that liftmart drew, or "customer file".
    campaign, -- The campaign's name.
    target, -- The target that liftmart drew it for.
    coalesce(drawn.start_date, counted.start_date) as start_date, -- Its first day.
    end_date, -- Its target's horizon ends just before this day.
    coalesce(drawn.treated_count, counted.treated_count) as treated_count, -- Customers assigned to be contacted.
    coalesce(drawn.control_count, counted.control_count) as control_count, -- Customers held out.
    coalesce(drawn.treated_count + drawn.control_count - coalesce(kept_count, 0), 0) as erased_count, -- Of both, those erased since.
    ranked_by, -- score, value or uplift.
    detectable_effect, -- The smallest effect that it would find four times in five.
    contact_cost, -- The cost of a contact at the draw.
    offer_cost, -- The cost of an offer at the draw.
    definition, -- What the target's label meant at the draw.
    cutoff_date, -- Its scores used what was known before this day.
    model, -- The champion that gave the scores.
    model_id, -- That model's id.
    data_version, -- A fingerprint of the loads behind the scores.
    seed, -- The seed of the draw.
    created_at, -- When it was drawn, in UTC.
    coalesce(is_cancelled, false) as is_cancelled -- It was never sent.
from counted
full join drawn using (source, campaign)
order by start_date, source, campaign
