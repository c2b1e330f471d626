-- One row per stored file, with a digest of these cells in all its rows.
select
    _file_index,
    {# Hashed twice, or values that change rows within the last column could leave the sum as it was. #}
    sum(hash(hash({{ cells | join(", ") }}{{ ", place" if keeps_order }}))) as digest
from (
    select *{{ ", row_number() over (partition by _file_index order by _line) as place" if keeps_order }}
    from {{ rows }}
)
group by _file_index
