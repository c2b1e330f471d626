-- The private record of what is up to date.
create table if not exists stage.state.builds (
    table_name varchar primary key,
    inputs varchar,
    logic varchar,
    version varchar,
    row_count bigint,
    built_at timestamp,
    seconds double,
    notes varchar
);
create table if not exists stage.state.partitions (table_name varchar, part varchar, stamp varchar);
create table if not exists stage.state.checks (
    table_name varchar,
    check_name varchar,
    inputs varchar,
    description varchar,
    is_blocking boolean,
    failing_count bigint,
    examples varchar,
    checked_at timestamp,
    primary key (table_name, check_name)
);
create table if not exists store.history.runs (
    run_id varchar primary key,
    started_at timestamp,
    finished_at timestamp,
    status varchar,
    liftmart_version varchar
);
create table if not exists stage.state.spark_loads (
    source varchar primary key,
    file varchar,
    rows_read bigint,
    rows_rejected bigint,
    loaded_at timestamp
);
