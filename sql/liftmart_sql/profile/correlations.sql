-- One row per pair of numbers or booleans that vary, in each source and training mart.
-- key: table_name, column_name, other_column_name
select
    column_name::varchar as column_name, -- One column.
    other_column_name::varchar as other_column_name, -- A column after it in the table.
    correlation, -- Pearson's correlation. Null where either is constant in the rows that have both.
    count, -- The rows studied that have both.
    {{ is_sampled }} as is_sampled -- The rows are a sample.
from profile_pairs
