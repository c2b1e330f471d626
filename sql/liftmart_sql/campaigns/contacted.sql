-- The contacted arm of a campaign. A customer who has left the data has no customer_id.
create or replace temp table pool as
select customer_id, real_id
from history.assignments
left join people using (real_id)
where campaign = $campaign and not is_control
