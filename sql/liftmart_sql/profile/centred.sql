{% from "macros/profile.sql" import finite %}
-- The columns to correlate, each in standard deviations from its median, so that sums of products keep their digits.
select
{% for column, median, sd in scaled %}
    ({{ finite(column, column.sql) }} - {{ median | text }}::double) / {{ sd | text }}::double as c{{ loop.index }},
{% endfor %}
from profile_rows
