-- Some of a stored file's rows, in the same form.
select * exclude (_file_index) {% if load_id %}replace ({{ load_id }}::integer as _load_id){% endif +%}
from {{ rows }}
where {{ condition }}
