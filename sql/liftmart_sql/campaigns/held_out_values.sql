{% from "macros/campaigns.sql" import held_out, with_value %}
-- The champion's held-out predictions, with what each customer was worth.
select * from ({{ with_value(target, held_out(target)) }})
-- Pooled over single rows, the scores rank nothing.
where scheme <> 'leave_one_out'
order by cutoff_date, customer_id, repeat
