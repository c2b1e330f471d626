{% from "macros/sources.sql" import customer_id %}
-- What stands for each id wherever ids are personal.
select {{ customer_id("id", true) }} from (select unnest($ids) as id)
