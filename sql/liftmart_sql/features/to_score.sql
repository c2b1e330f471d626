{% from "macros/targets.sql" import current_customers %}
-- The features of the customers who are scored today.
select customer_id, cutoff_date{% for feature in features %}, {{ feature | id }}{% endfor %}

{{ current_customers(target) }}
