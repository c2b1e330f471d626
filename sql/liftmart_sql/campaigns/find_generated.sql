-- The digests of the loaded rows behind generated ids. Null if a later load has replaced the row.
select loaded.identity, staged.customer_id
from staging.{{ source }} as staged
left join (select {{ identity }} as identity, _load_id, _line from {{ rows }}) as loaded using (_load_id, _line)
where staged.customer_id in (select unnest($ids))
