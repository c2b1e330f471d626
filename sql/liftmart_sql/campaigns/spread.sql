{% from "macros/campaigns.sql" import held_out %}
-- The standard deviation of an amount, among held-out customers who scored like those of a campaign.
select coalesce(stddev(actual) filter (where score >= $lowest), stddev(actual))
from ({{ held_out(target) }})
