{# How people write dates and times. `value` is always trimmed text, and results are local to `zone`. #}
{% set clock = "\\d\\d?:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?" %}
{% set ISO = "[1-9]\\d{3}-\\d\\d-\\d\\d(?:[T ]\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?)?" %}
{% set ZONED = "[1-9]\\d{3}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?(?:Z|[-+]\\d\\d(?::?\\d\\d)?)" %}
{% set STARTS = "\\d{1,4}[-/. ](?:\\d\\d?|[A-Za-z]{3,9})[-/. ]\\d{1,4}(?:[T ].*)?" %}
{% set COMPACT = "(?:19|20)\\d\\d(?:0[1-9]|1[0-2])[0-3]\\d" %}
{% set SERIAL = "[1-7]\\d{4}(?:\\.\\d+)?" %}
{% set MONTH = "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\\.?" %}
{% set day = "\\d\\d?(?:st|nd|rd|th)?" %}
{% set year = "(?:\\d{4}|\\d\\d)" %}
{% set gap = "[-/., ]{1,2}" %}
{% set NUMERIC = "\\d\\d?/\\d\\d?/" ~ year ~ "|\\d\\d?-\\d\\d?-" ~ year ~ "|\\d\\d?\\. ?\\d\\d?\\. ?\\d{4}|\\d\\d\\.\\d\\d\\.\\d\\d" %}
{% set year_first = "\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?|\\d{4}年\\d\\d?月\\d\\d?日" %}
{% set named = day ~ "(?:" ~ gap ~ "| of )?" ~ MONTH ~ "(?:" ~ gap ~ ")?" ~ year ~ "|" ~ MONTH ~ gap ~ day ~ gap ~ year %}
{% set named_year_first = "\\d{4}" ~ gap ~ MONTH ~ gap ~ day %}
{% set month_only = "(?:19|20)\\d\\d[-/]\\d\\d" %}
{% set any_day = [year_first, NUMERIC, named, named_year_first, COMPACT, month_only, "\\d\\d?/(?:19|20)\\d\\d", MONTH ~ gap ~ "\\d{4}"] | join("|") %}
{% set WHOLE = "(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\\.?,? +)?(" ~ any_day ~ ")"
    ~ "(?:(?:t|,? +|:| at )(\\d\\d?:\\d\\d(?::\\d\\d(?:[.,]\\d+)?)?)[ \\x{202f}]?(?:([ap])\\.?m\\.?)?"
    ~ " ?(z|utc|gmt)?([-+]\\d\\d(?::?\\d\\d)?)?)?$" %}

{% macro localised(moment, zone) -%}
{% if zone == "UTC" %}make_timestamp(epoch_us({{ moment }})){% else %}timezone({{ zone | text }}, {{ moment }}){% endif %}
{%- endmacro %}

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

{% macro stated(value, format, zone) -%}
{% set parsed = "try_strptime(" ~ value ~ ", " ~ (format | text) ~ ")" %}
{# %Y would take 24 for the year 24. #}
case when year({{ parsed }}) >= 1000 then {{ localised(parsed, zone) if "%z" in format | lower else parsed ~ "::timestamp" }} end
{%- endmacro %}

{# A spreadsheet's count of days. #}
{% macro serial(value) -%}
timestamp '1899-12-30' + to_seconds(round(replace({{ value }}, ',', '.')::double * 86400)::bigint)
{%- endmacro %}

{# Numbers that are dates only in a column that is known to hold dates. #}
{% macro counted(value, zone) -%}
case
    when regexp_full_match({{ value }}, {{ SERIAL | replace("\\.", "[.,]") | text }}) then {{ serial(value) }}
    when regexp_full_match({{ value }}, '(19|20)\d{4}') then try_strptime({{ value }}, '%Y%m')
    when regexp_full_match({{ value }}, '{{ COMPACT }}(\.0+)?') then try_strptime({{ value }}[:8], '%Y%m%d')
    when regexp_full_match({{ value }}, '{{ COMPACT }}[T ]?\d{6}') then try_strptime({{ value }}[:8] || {{ value }}[-6:], '%Y%m%d%H%M%S')
    when regexp_full_match({{ value }}, '1\d{9}(\.\d+)?') then {{ localised("to_timestamp(" ~ value ~ "::double)", zone) }}
    when regexp_full_match({{ value }}, '1\d{12}') then {{ localised("to_timestamp(" ~ value ~ "::double / 1000)", zone) }}
end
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
