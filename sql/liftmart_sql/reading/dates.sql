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
