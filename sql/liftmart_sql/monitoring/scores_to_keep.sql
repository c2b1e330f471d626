-- The latest scores, unless the history has them. They are set aside, as publishing closes their tables.
create or replace temp table dates_to_keep as
select * exclude (is_latest) from marts.score_dates where is_latest
except
select * from history.score_dates;

create or replace temp table scores_to_keep as
select * from marts.score_history semi join dates_to_keep using (target, score_date);
