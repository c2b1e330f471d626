-- Take the customers of the temporary table `forgotten` out of the campaigns, the past scores and the notes.
-- Rows with no id of their own are numbered among their like, and those numbers shift, so all of the like go.
create temp macro is_forgotten(id) as
    id in (select name from forgotten)
    or regexp_extract(id, '^([0-9a-f]{12})-\d+$', 1) in (select family from forgotten where family is not null);

delete from store.history.assignments where is_forgotten(real_id);
delete from store.history.scores where is_forgotten(customer_id);
delete from store.history.notes where exists (from forgotten where contains(note, '"' || name || '"'));
