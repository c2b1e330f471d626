-- One row per erased customer among a load's rows.
select id
from (select distinct {{ cell }} as id from {{ rows }})
where sha256(getvariable('salt') || id) in (select id_hash from history.erased)
