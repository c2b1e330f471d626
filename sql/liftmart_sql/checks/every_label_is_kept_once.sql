-- Joining the features to the labels of {{ target.name }} neither drops nor multiplies a row.
select label_count, row_count
from (
    select
        (select count(*) from marts.labels_{{ target.name }}) as label_count,
        (select row_count from state.builds where table_name = 'marts.training_{{ target.name }}') as row_count
)
where label_count <> row_count
