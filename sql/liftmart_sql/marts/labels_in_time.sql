{% from "macros/outcomes.sql" import labelled %}
-- One row per customer and cutoff of {{ target.name }} whose window has closed, with what happened in it.
{% set members %}
select customer_id, {{ parts[0] | day if parts | length == 1 else "cutoff_date" }} as cutoff_date
from marts.population
where target = {{ target.name | text }} and cutoff_date in ({{ parts | map("day") | join(", ") }})
{% endset %}
{{ labelled(target, members, measure, only_running=true) }}
