-- One row per column and way of writing a value: how many cells are written so, and how large they are.
{% import "reading/cells.sql" as cells %}
{% import "reading/date_parsing.sql" as date_parsing %}
{% import "reading/dates.sql" as dates %}
{% import "reading/numbers.sql" as numbers %}
with distinct_cells as (
    select position, cell, count(*) as cell_count
    from (
        select
            unnest([{{ positions | join(", ") }}]) as position,
            unnest([{% for position in positions %}c{{ position }}::varchar, {% endfor %}]) as cell
        from (from {{ extract.relation }} {% if row_limit %}limit {{ row_limit }}{% endif %})
        where not {{ cells.repeats_header(extract) }}
    )
    where cell is not null
    group by all
),

shapes as (
    select
        position,
        cell_count,
        {{ cells.trimmed("cell") }} as value,
        cell is distinct from value as is_spaced,
        {%+ include "reading/shape.sql" %} as shape
    from distinct_cells
),

readings as (
    select
        *,
        {% if is_thorough %}
        case when shape = 'number_like' then {{ numbers.undressed("value", ".") }} end as by_point,
        case when shape = 'number_like' then {{ numbers.undressed("value", ",") }} end as by_comma,
        case when shape = 'date_like' then {{ date_parsing.written("value", "dmy", zone) }} end as day_first,
        case when shape = 'date_like' then {{ date_parsing.written("value", "mdy", zone) }} end as month_first,
        {% else %}
        null::varchar as by_point, null::varchar as by_comma, null::timestamp as day_first, null::timestamp as month_first,
        {% endif %}
        case shape
            when 'iso' then try_cast(value as timestamp)
            when 'serial' then {{ dates.serial("value") }}
            {% if times %}
            when 'counted' then {{ dates.counted("value", zone) }}
            {% endif %}
            {% if formats %}
            when 'stated' then case position
                {% for position, format in formats.items() %}
                when {{ position }} then {{ dates.stated("value", format, zone) }}
                {% endfor %}
            end
            {% endif %}
        end as moment
    from shapes
),

forms as (
    select
        position,
        cell_count,
        value,
        case
            when shape not in ('number_like', 'date_like') or not {{ is_thorough }} then shape
            when by_point = by_comma then 'whole'
            when by_point is not null and by_comma is not null
                then case when contains(by_point, '.') then 'point_or_group' else 'comma_or_group' end
            when by_point is not null then 'point'
            when by_comma is not null then 'comma'
            when day_first = month_first then 'written'
            when day_first is not null and month_first is not null then 'either_first'
            when day_first is not null then 'day_first'
            when month_first is not null then 'month_first'
            else 'odd'
        end as form,
        case
            when form = 'point_or_group' then replace(coalesce(by_point, value), '.', '')
            when shape in ('integer', 'padded', 'compact', 'serial', 'point') then value
            else coalesce(by_point, by_comma)
        end as plain,
        shape,
        is_spaced,
        coalesce(moment, day_first, month_first) as moment
    from readings
)

select
    position,
    form,
    sum(cell_count)::bigint as cell_count,
    count(*) as distinct_count,
    coalesce(max(length(ltrim(split_part(plain, '.', 1), '-0'))), 0) as digits,
    coalesce(max(length(split_part(plain, '.', 2)) + 2 * contains(value, '%')::int), 0) as scale,
    coalesce(bool_or(rtrim(split_part(plain, '.', 2), '0') != '' or (plain is not null and contains(value, '%'))), false) as has_fraction,
    bool_or(shape = 'number_like' and not regexp_full_match(value, '-?\d+,\d+')) or form = 'comma_or_group' as is_dressed,
    coalesce(bool_or(shape = 'zoned' or moment != moment::date), false) as has_clock,
    bool_or(shape = 'date_like' and not regexp_matches(value, '\d{4}')) as has_short_year,
    bool_or(is_spaced or shape in ('missing', 'placeholder', 'word')) as is_untidy,
    list(distinct regexp_extract(value, {{ numbers.CURRENCY | text }})) filter (where shape = 'number_like') as currencies,
    arg_min(value, (-cell_count, value)) as example
from forms
group by position, form
