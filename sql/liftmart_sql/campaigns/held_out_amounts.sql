{% from "macros/campaigns.sql" import held_out %}
-- The champion's held-out predictions of an amount.
select actual, score, weight from ({{ held_out(target) }})
