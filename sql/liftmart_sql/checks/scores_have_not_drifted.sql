-- Today's scores are spread like those on which the model was judged. If not, look in monitoring.drift for the
-- features that moved, and for a feed that changed.
-- severity: warn
select target, round(psi, 3) as psi
from monitoring.drift
where kind = 'score' and verdict = 'major shift'
