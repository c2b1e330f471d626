{% from "macros/sources.sql" import lookup_joins %}
-- One row, with a list of how many values each of these attributes takes.
select
    [{% for attribute in attributes %}count(distinct {{ attribute.sql }}){{ ", " if not loop.last }}{% endfor %}] as value_counts,
    count(*) as version_count
from core.dim_customer as customer
{{ lookup_joins(links) -}}
