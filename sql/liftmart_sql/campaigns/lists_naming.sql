-- The files written for the campaigns that contacted any of the ids.
select distinct path
from history.exports
semi join (select campaign from history.assignments where not is_control and real_id in (select unnest($ids))) using (campaign)
order by path
