{% from "macros/campaigns.sql" import held_out %}
-- The champion's held-out scores, each kept with a chance in proportion to its weight.
select score as _score
from ({{ held_out(target) }})
qualify md5_number_lower(customer_id) / pow(2, 64) < weight / max(weight) over ()
