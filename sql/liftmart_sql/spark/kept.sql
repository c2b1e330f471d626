-- A batch of Spark's totals, without erased customers. `_line` is a digest of the row, which shows when it changes.
select *, hash(*columns(*)) as _line
from batch
where sha256(getvariable('salt') || customer_id) not in (select id_hash from history.erased)
