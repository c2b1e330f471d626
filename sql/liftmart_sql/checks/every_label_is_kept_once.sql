{% set latest %}
{% if target.is_dated %}
where cutoff_date = (select max(cutoff_date) from marts.labels_{{ target.name }})
{% endif %}
{% endset %}
-- Joining the features to the {{ "latest " if target.is_dated }}labels of {{ target.name }} neither drops nor multiplies a row.
select label_count, row_count
from (
    select
        (select count(*) from marts.labels_{{ target.name }} {{ latest }}) as label_count,
        (select count(*) from marts.training_{{ target.name }} {{ latest }}) as row_count
)
where label_count <> row_count
