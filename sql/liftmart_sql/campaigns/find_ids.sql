{% from "macros/sources.sql" import customer_id %}
-- The ids of a source's rows that were asked for, as themselves or by their published hash.
select id, {{ customer_id("id", true) }} as hashed
from (select distinct {{ identity }} as id from {{ rows }})
where id in (select unnest($ids)) or hashed in (select unnest($ids))
