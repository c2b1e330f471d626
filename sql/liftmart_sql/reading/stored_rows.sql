{# The rows of files that the reader wrote. A row's line is stored only where its position does not give it. #}
(
    select * exclude (_line, _first_line), coalesce(_line, _first_line + file_row_number) as _line
    from read_parquet([{{ paths | join(", ") }}], hive_partitioning = false)
)
