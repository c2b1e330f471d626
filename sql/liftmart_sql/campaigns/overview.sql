-- One row per campaign, with how far it has come.
select
    campaign,
    source,
    campaigns.target,
    campaigns.start_date,
    campaigns.treated_count,
    campaigns.control_count,
    erased_count,
{% if has_results %}
    case
        when is_cancelled then 'cancelled'
        when is_waiting then 'waiting'
        when has_data then 'complete'
        when not has_data then 'no data'
    end as status,
    known_date
from marts.campaigns
left join (
    select
        source,
        campaign,
        bool_or(status = 'waiting') as is_waiting,
        bool_or(status = 'complete') as has_data,
        max(known_date) as known_date
    from (
        select * from marts.campaign_results
        qualify is_primary or not bool_or(is_primary) over (partition by source, campaign)
    )
    group by all
) using (source, campaign)
{% else %}
from marts.campaigns
{% endif %}
order by campaigns.start_date, campaign, source
