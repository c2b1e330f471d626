-- One row per target with an experiment and current customer: how much contact would change them.
-- key: target, customer_id
select
    target, -- The target's name.
    customer_id, -- The customer's id, as text.
    uplift, -- The expected benefit of contact, in units of the outcome. Below 0, contact harms.
    row_number() over (partition by target order by uplift desc, md5(customer_id)) as rank -- 1 gains most.
from uplifted
order by target, rank
