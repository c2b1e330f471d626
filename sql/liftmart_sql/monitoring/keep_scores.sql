-- Move the scores that have just been published into the history, in place of any with their date.
begin;
delete from store.history.scores where (target, score_date) in (select (target, score_date) from dates_to_keep);
delete from store.history.score_dates where (target, score_date) in (select (target, score_date) from dates_to_keep);
insert into store.history.scores by name select *, {{ hides_ids }} as is_hashed from scores_to_keep;
insert into store.history.score_dates by name from dates_to_keep;
commit;
