-- The features that the model leans on are spread as they were when it was judged. If not, check that their
-- source still means the same.
-- severity: warn
select target, column_name, round(psi, 3) as psi
from monitoring.drift
where kind = 'feature' and verdict = 'major shift' and importance_share >= 0.05
{% for source in contacts %}
    -- These follow the calendar of campaigns, so they differ every month.
    and source <> {{ source.name | text }}
{% endfor %}
