select
    members.*,
    crm.birth_year,
    crm.payment_method,
    crm.term,
    crm.plan,
    crm.postcode,
    regions.region,
    survey.network_score,
    survey.rival_share,
    subscribed.monthly_fee,
    subscribed.contract_days,
    members.cutoff_date - joined.start_date as tenure_days
from (select distinct customer_id, cutoff_date from {{ ref('labels') }}) as members
asof left join loaded.crm on crm.customer_id = members.customer_id and crm.extract_date < members.cutoff_date
left join loaded.regions on regions.postcode::integer = crm.postcode::integer
left join loaded.survey on survey.region = regions.region
left join {{ ref('subscribed') }} as subscribed
    on subscribed.customer_id = members.customer_id and subscribed.cutoff_date = members.cutoff_date
left join (select customer_id, min(start_date) as start_date from loaded.contracts group by all) as joined
    on joined.customer_id = members.customer_id
