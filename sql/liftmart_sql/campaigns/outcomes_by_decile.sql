{% from "macros/campaigns.sql" import IN_FILE, held_out %}
-- A target's outcomes in the campaigns that have a verdict, each with its tenth of the campaign by a score from before the contact.
with earlier_scores as (
    select customer_id, cutoff_date, avg(score) as score
    from (
        select customer_id, cutoff_date, score from ({{ held_out(target) }})
{% if target.is_dated %}
        union all
        select customer_id, score_date, score from marts.score_history where target = {{ target.name | text }}
{% endif %}
    )
    semi join marts.campaign_members using (customer_id)
    group by all
),

scored as (
    select outcomes.*, score
    from (
        select * from marts.campaign_outcomes
        semi join (select * from marts.campaign_results where verdict is not null) using (source, campaign, target)
    ) as outcomes
{% if target.is_dated %}
    asof left join earlier_scores
        on earlier_scores.customer_id = outcomes.customer_id and earlier_scores.cutoff_date <= outcomes.start_date
{% else %}
    -- A score that knows what came after the contact would put unlike customers side by side.
    left join earlier_scores
        on earlier_scores.customer_id = outcomes.customer_id and source = {{ IN_FILE }}
{% endif %}
    where target = {{ target.name | text }}
)

select * exclude (score) from scored where decile is not null
union all
select * exclude (score) replace (
    ntile(10) over (partition by source, campaign order by score desc, md5(customer_id)) as decile
)
from (
    select * from scored
    where decile is null
    -- Tenths of a few members would not be tenths of the campaign.
    qualify count(score) over (partition by source, campaign) >= 0.5 * count(*) over (partition by source, campaign)
)
where score is not null
order by source, campaign, customer_id
