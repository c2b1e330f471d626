{% from "macros/campaigns.sql" import OWN %}
-- The customers, controls too, of the campaigns whose outcome another contact on this day would change.
select customer_id
from history.assignments
inner join history.campaigns using (campaign)
inner join people using (real_id)
where not is_cancelled and coalesce(
    end_date > {{ start | day }},
    campaign not in (
        select campaign from marts.campaign_results where source = {{ OWN }} and is_primary and status <> 'waiting'
    )
)
{% if target.is_dated %}
union
select customer_id
from marts.campaign_members
semi join (select * from marts.campaigns where control_count > 0) using (source, campaign)
where source <> {{ OWN }} and start_date + {{ target.horizon.sql }} > {{ start | day }}
{% endif %}
