-- One row per column of each other published table.
select
    schema_name || '.' || table_name as table_name, -- The table, with its schema.
    column_name, -- The column.
    column_index as position, -- Its place in the table, from 1.
    data_type, -- Its DuckDB type.
    comment as description -- What it means or, for a source's column, its header in the file.
from duckdb_columns()
where database_name = 'work' and not internal and (schema_name, table_name) <> ('meta', 'columns')
order by 1, position
