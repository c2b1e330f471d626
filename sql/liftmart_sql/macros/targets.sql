{# The candidates of the customers who are scored today. #}
{% macro current_customers(target) %}
from marts.candidates_{{ target.name }}
{% if target.is_dated %}
where cutoff_date = (select cutoff_date from marts.cutoffs where target = {{ target.name | text }} and is_scoring)
{% endif %}
{% endmacro %}
