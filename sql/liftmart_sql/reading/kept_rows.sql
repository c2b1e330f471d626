-- Some of a stored file's rows, in the same form. Their positions change, so each now holds its line.
select
    * exclude (_line, _faults, _text) {% if load_id %}replace ({{ load_id }}::integer as _load_id){% endif %},
    _line,
    null::varchar as _faults,
    null::varchar as _text,
    0::bigint as _first_line
from {{ rows }}
where {{ condition }}
