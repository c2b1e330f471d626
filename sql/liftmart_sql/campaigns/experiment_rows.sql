{% from "macros/campaigns.sql" import is_sampled %}
-- A target's experiments to learn from: at most about {{ most }} rows.
with own as (select * from marts.uplift_training where target = {{ target.name | text }})

select
    own.customer_id,
    own.cutoff_date,
    own.source as _source,
    own.campaign as _campaign,
    own.is_treated as _is_treated,
    own.outcome as _outcome,
    1 + (md5_number_lower(own.customer_id) % {{ folds }})::integer as _fold,
from own
where {{ is_sampled(most, "select count(*) from own") }}
