-- The load history. No row of `loads` is ever deleted, so that no load's number is used twice.
create table if not exists store.history.loads (
    load_id integer not null,
    source varchar not null,
    file varchar not null,
    content_hash varchar not null,
    -- active, replaced, duplicate (a copy of another file) or dropped (no longer in the source's path)
    status varchar not null,
    rows_read bigint not null,
    rows_loaded bigint not null,
    rows_rejected bigint not null,
    -- In UTC.
    loaded_at timestamp not null,
    -- False for rows that were kept when their file was overwritten with another period.
    is_latest boolean not null,
    stamp varchar not null,
    last_time varchar,
    -- The file's headers and how its values are written, as JSON. It holds no value.
    witness varchar not null
);

create table if not exists store.history.rejects (
    load_id integer not null,
    source varchar not null,
    file varchar not null,
    line bigint,
    column_name varchar,
    reason varchar not null,
    -- Private.
    line_text varchar
);

create table if not exists store.history.notes (load_id integer not null, source varchar not null, note varchar not null);

create table if not exists store.history.sources (
    source varchar not null,
    settings varchar not null,
    fields varchar not null,
    customer_key varchar
);

create table if not exists store.history.erased (id_hash varchar not null);

-- Pairs of files that differ in their bytes and, under the source's present settings, hold the same rows.
create table if not exists store.history.twins (
    source varchar not null,
    content_hash varchar not null,
    twin_hash varchar not null
);
