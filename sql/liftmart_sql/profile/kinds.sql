-- One row per column, with how it is treated.
select
    unnest($position::integer[]) as position,
    unnest($name::varchar[]) as column_name,
    unnest($type::varchar[]) as data_type,
    unnest($kind::varchar[]) as kind,
    unnest($is_target::boolean[]) as is_target
