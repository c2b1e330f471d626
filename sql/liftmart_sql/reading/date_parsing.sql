{# Taking a written date apart, and reading a column whose dates may be in any form. #}
{% from "reading/dates.sql" import ISO, MONTH, WHOLE, ZONED, clock, counted, localised, stated %}

{% macro full_year(digits, pivot) -%}
case when length({{ digits }}) > 2 then {{ digits }} when {{ digits }} < '{{ pivot }}' then '20' || {{ digits }} else '19' || {{ digits }} end
{%- endmacro %}

{# The date part of a value as year-month-day. `n` lists its numbers, and `month` is its named month. #}
{% macro year_month_day(text, order, pivot) -%}
list_transform([{
    n: regexp_extract_all({{ text }}, '\d+'),
    month: (list_position(
        ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'],
        regexp_extract(lower({{ text }}), {{ MONTH | text }})[:3]
    ))::varchar
}], lambda d: case
    when d.month is not null and len(d.n) = 1 then [d.n[1], d.month, '1']
    when d.month is not null and length(d.n[1]) = 4 then [d.n[1], d.month, d.n[2]]
    when d.month is not null then [{{ full_year("d.n[2]", pivot) }}, d.month, d.n[1]]
    when len(d.n) = 1 then [d.n[1][:4], d.n[1][5:6], d.n[1][7:]]
    when length(d.n[1]) = 4 then [d.n[1], d.n[2], coalesce(d.n[3], '1')]
    when len(d.n) = 2 then [d.n[2], d.n[1], '1']
    {% if order == "mdy" %}
    else [{{ full_year("d.n[3]", pivot) }}, d.n[1], d.n[2]]
    {% else %}
    when {{ "true" if order == "dmy" else "ltrim(d.n[1], '0') = ltrim(d.n[2], '0')" }}
        then [{{ full_year("d.n[3]", pivot) }}, d.n[2], d.n[1]]
    {% endif %}
end)[1]
{%- endmacro %}

{# Any written form. With no order, a date such as 01/02/2024 is read only if both orders agree. #}
{% macro written(value, order, zone, pivot=69) -%}
list_transform([regexp_extract({{ value }}, {{ WHOLE | text }}, ['day', 'clock', 'half', 'utc', 'shift'])], lambda p:
    list_transform([{
        ymd: {{ year_month_day("p.day", order, pivot) }},
        clock: case when p.clock = '' then time '00:00' else try_cast(replace(p.clock, ',', '.') as time) end
    }], lambda t: list_transform([
        try_cast(t.ymd[1] || '-' || t.ymd[2] || '-' || t.ymd[3] as date) + t.clock + to_hours(case
            when lower(p.half) = 'p' and hour(t.clock) < 12 then 12
            when lower(p.half) = 'a' and hour(t.clock) = 12 then -12
            else 0
        end)
    ], lambda wall: case
        when year(wall) < 1000 then null
        when p.utc = '' and p.shift = '' then wall
        else {{ localised("try_cast(wall::varchar || coalesce(nullif(p.shift, ''), 'Z') as timestamptz)", zone) }}
    end)[1])[1]
)[1]
{%- endmacro %}

{# The quick forms come first, and only those that the file is known to use are tried. #}
{% macro moment(value, to, zone) -%}
coalesce(
    {% if to.format %}
    {{ stated(value, to.format, zone) }},
    {% endif %}
    case
        when {{ value }} < '1' then null
        when strlen({{ value }}) = 19 then try_strptime({{ value }}, ['%Y-%m-%d %H:%M:%S', '%Y-%m-%dT%H:%M:%S'])
        when strlen({{ value }}) = 10 and not contains({{ value }}, ' ') then try_strptime({{ value }}, '%Y-%m-%d')
    end,
    case
        when regexp_full_match({{ value }}, {{ ISO | text }}) then try_cast({{ value }} as timestamp)
        {% if to.is_zoned %}
        when regexp_full_match({{ value }}, {{ ZONED | text }}) then {{ localised("try_cast(" ~ value ~ " as timestamptz)", zone) }}
        {% endif %}
        {% if to.is_written and to.order %}
        when regexp_full_match({{ value }}, '\d\d?/\d\d?/[12]\d{3}( {{ clock }})?|\d\d?\.\d\d?\.[12]\d{3}( \d\d?:\d\d(:\d\d)?)?') then try_strptime(
            {{ value }},
            [{% for mark in "/." %}{% for time in ("", " %H:%M", " %H:%M:%S") %}'{{ (["%d", "%m", "%Y"] if to.order == "dmy" else ["%m", "%d", "%Y"]) | join(mark) }}{{ time }}', {% endfor %}{% endfor %}]
        )
        {% endif %}
    end
    {% if to.is_counted %}
    , {{ counted(value, zone) }}
    {% endif %}
    {% if to.is_written %}
    , {{ written(value, to.order, zone, to.pivot) }}
    {% endif %}
)
{%- endmacro %}
