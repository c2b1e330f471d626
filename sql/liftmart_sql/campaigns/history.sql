-- What no run can work out again: the campaigns as they were drawn, and the scores of each date.
create table if not exists store.history.campaigns (
    campaign varchar not null,
    target varchar not null,
    -- What the target's label meant when the campaign was drawn.
    definition varchar not null,
    start_date date not null,
    end_date date,
    cutoff_date date,
    ranked_by varchar not null,
    model varchar not null,
    model_id varchar not null,
    data_version varchar not null,
    seed bigint not null,
    -- As drawn. Erasing a customer removes their assignment, and leaves these.
    treated_count bigint not null,
    control_count bigint not null,
    detectable_effect double,
    contact_cost double,
    offer_cost double,
    list_columns varchar[] not null,
    do_not_contact varchar[] not null,
    -- In UTC.
    created_at timestamp not null,
    is_cancelled boolean not null default false
);

create table if not exists store.history.assignments (
    campaign varchar not null,
    -- As the sources write it, even where a hash is published in its place.
    real_id varchar not null,
    is_control boolean not null,
    rank bigint not null,
    decile integer not null,
    score double not null,
    uplift double,
    value double,
    expected_profit double,
    reason_1 varchar,
    reason_2 varchar,
    reason_3 varchar,
    -- For a target without dates, what its column held at the draw.
    first_label double
);

create table if not exists store.history.exports (
    campaign varchar not null,
    path varchar not null,
    content_hash varchar not null
);

create table if not exists store.history.score_dates (
    target varchar not null,
    score_date date not null,
    definition varchar not null,
    model_id varchar not null,
    stamp varchar not null,
    backtest_auc double,
    backtest_auc_low double,
    backtest_auc_high double,
    backtest_top_decile_lift double,
    backtest_top_decile_lift_low double,
    backtest_top_decile_lift_high double,
    backtest_calibration_error double
);

create table if not exists store.history.scores (
    target varchar not null,
    score_date date not null,
    customer_id varchar not null,
    is_hashed boolean not null,
    score double not null,
    was_labelled boolean not null
);
