-- The sources from which any of some tables descend.
with recursive behind as (
    select unnest($tables::varchar[]) as table_name
    union
    select upstream_name from meta.lineage inner join behind using (table_name)
)

select split_part(table_name, '.', 2) from behind where starts_with(table_name, 'raw.')
