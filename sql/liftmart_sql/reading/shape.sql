{# How a trimmed `value` in the column at `position` looks. `date_like` and `number_like` need a closer look. #}
{% import "reading/dates.sql" as dates %}
{% import "reading/numbers.sql" as numbers %}
case
    when value is null then 'blank'
    when lower(value) in ({{ missing.MARKERS | map("text") | join(", ") }}) then 'missing'
    when lower(value) in ({{ missing.PLACEHOLDERS | map("text") | join(", ") }}) then 'placeholder'
    {% for position, format in formats.items() %}
    when position = {{ position }} and {{ dates.stated("value", format, zone) }} is not null
        {% if position not in times %}and not regexp_full_match(value, '[\d.]{1,7}'){% endif %} then 'stated'
    {% endfor %}
    {% if times %}
    when position in ({{ times | join(", ") }}) and {{ dates.counted("value", zone) }} is not null then 'counted'
    {% endif %}
    when regexp_full_match(value, {{ dates.COMPACT | text }}) and try_strptime(value, '%Y%m%d') is not null then 'compact'
    {% if serials %}
    when position in ({{ serials | join(", ") }}) and regexp_full_match(value, {{ dates.SERIAL | text }}) then 'serial'
    {% endif %}
    when regexp_full_match(value, '-?(0|[1-9]\d{0,17})') then 'integer'
    when regexp_full_match(value, '-?\d+|\+\d{7,}') then 'padded'
    when regexp_full_match(value, '-?[1-9]\d{0,2}\.\d{3}') then 'point_or_group'
    when regexp_full_match(value, '-?\d+\.\d+') then 'point'
    when regexp_full_match(value, {{ dates.ISO | text }}) and try_cast(value as timestamp) is not null then 'iso'
    when regexp_full_match(value, {{ dates.ZONED | text }}) and try_cast(value as timestamptz) is not null then 'zoned'
    when regexp_full_match(value, {{ numbers.EXPONENT | text }}) and isfinite(try_cast(replace(value, ',', '.') as double)) then 'exponent'
    when regexp_full_match(value, {{ dates.WHOLE | text }}) then 'date_like'
    when regexp_full_match(value, {{ numbers.LOOSE | text }}) then 'number_like'
    when regexp_full_match(value, '\d+ ?\+|[<>≤≥]=? ?\d+|\d{1,3} ?(-|–|to) ?\d{1,3}') then 'band'
    when regexp_matches(value, '\d') or lower(value) in ('yes', 'no', 'true', 'false', 'y', 'n', 't', 'f') then 'odd'
    else 'word'
end
