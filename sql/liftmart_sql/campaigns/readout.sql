-- One campaign's results. Those for the whole campaign have no decile.
select source, campaign, target, arm, decile, * exclude (source, campaign, target, arm, decile)
from (
    select *, null::integer as decile from marts.campaign_results
{% if has_deciles %}
    union all by name
    select * from marts.campaign_deciles
{% endif %}
)
where campaign = $campaign
order by bool_or(is_primary) over (partition by source, target) desc, source, target, decile nulls first, arm
