-- Whether a line holds, in some column, the sum of the several lines above it.
select
    {% for cell in cells %}
    (
        count(*) filter (where _line < {{ line }} and {{ cell }} != 0) > 1
        and abs(
            sum({{ cell }}::double) filter (where _line < {{ line }})
            / any_value({{ cell }}::double) filter (where _line = {{ line }}) - 1
        ) < 1e-9
    ) is true or
    {% endfor %}
    false
from {{ rows }}
