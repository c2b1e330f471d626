-- One row per reason for which columns were kept from the models, or are doubted. Leaks come first.
select
    status,
    reason,
    list(distinct coalesce(header, feature) order by coalesce(header, feature)) as names,
    list(distinct target order by target) as targets
from meta.features
where status <> 'used'
group by status, reason
order by status <> 'leak', status <> 'suspect', len(names) desc, reason
