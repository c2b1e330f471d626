-- The working tables that are filled a few columns at a time.
create or replace temp table profile_values (
    position integer, number double, text varchar, n bigint, label_count bigint, label_sum double
);

create or replace temp table profile_counts (
    position integer,
    count bigint,
    distinct_count bigint,
    finite_count bigint,
    min double,
    max double,
    mean double,
    variance double
);
