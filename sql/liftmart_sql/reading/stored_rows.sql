{# The rows of files that the reader wrote. Where rows lie one to a line, `_line` holds only minus the first. #}
(
    select
        * replace (case when _line < 0 then file_row_number - _line else _line end as _line),
        file_index::integer as _file_index
    from read_parquet([{{ paths | join(", ") }}], hive_partitioning = false)
)
