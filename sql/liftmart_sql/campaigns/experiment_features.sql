{% from "macros/campaigns.sql" import is_sampled %}
-- A target's experiments with their features, for at most about {{ most }} rows.
with own as (select * from marts.uplift_training where target = {{ target.name | text }})

select
    own.customer_id,
    own.campaign as _campaign,
    own.is_treated as _is_treated,
    own.outcome as _outcome,
    1 + (md5_number_lower(own.customer_id) % {{ folds }})::integer as _fold,
{% for feature in features %}
    candidates.{{ feature | id }},
{% endfor %}
from (select * from own where {{ is_sampled(most, "select count(*) from own") }}) as own
inner join marts.candidates_{{ target.name }} as candidates
    on candidates.customer_id = own.customer_id{{ " and candidates.cutoff_date = own.cutoff_date" if target.is_dated }}
order by own.source, own.campaign, own.customer_id
