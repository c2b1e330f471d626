-- The first day on which any cutoff can have a whole window of the source behind it.
select greatest((first_date + interval {{ months }} months)::date, (select min(cutoff_date) from marts.cutoffs))
from core.coverage
where source = {{ source.name | text }}
