{# How people write numbers. `value` is always trimmed text. #}
{% set gap = "[ \\x{a0}\\x{202f}\\x{2009}]" %}
{% set CURRENCY = "(?:(?:US|AU|CA|NZ|HK|[ACRS])?\\p{Sc}|USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|ZAR|kr\\.?|zł|Kč|Rs\\.?)" %}
{% set before = "[-+−(]?" ~ gap ~ "*(?:" ~ CURRENCY ~ gap ~ "*[-+−(]?" ~ gap ~ "*)?" %}
{% set after = "[-)]?" ~ gap ~ "*(?:%|" ~ CURRENCY ~ ")?[-)]?" %}
{% set spaced = "[1-9]\\d{0,2}(?:(?:" ~ gap ~ "|['’])\\d{3})+" %}
{% set figures = {
    ".": "(?:[1-9]\\d{0,2}(?:,\\d{3})+|[1-9]\\d?(?:,\\d\\d)+,\\d{3}|" ~ spaced ~ "|\\d+)(?:\\.\\d*)?|\\.\\d+",
    ",": "(?:[1-9]\\d{0,2}(?:\\.\\d{3})+|" ~ spaced ~ "|\\d+)(?:,\\d+)?|,\\d+",
} %}
{% set EXPONENT = "[-+]?(?:\\d+[.,]?\\d*|[.,]\\d+)[eE][-+]?\\d{1,3}" %}
{% set LOOSE = before ~ "[.,]?\\d(?:[\\d.,'’]|" ~ gap ~ ")*" ~ after ~ "|" ~ EXPONENT %}

{# `($1,234.50)` as `-1234.50`, or null if it is no number under this decimal mark. A percentage is not yet divided. #}
{% macro undressed(value, mark) -%}
{% set pattern = before ~ "(" ~ figures[mark] ~ ")" ~ after %}
case when regexp_full_match({{ value }}, {{ pattern | text }}) and contains({{ value }}, '(') = contains({{ value }}, ')') then
    case when regexp_matches({{ value }}, '[-−(]') then '-' else '' end
    || replace(regexp_replace(regexp_extract({{ value }}, {{ ("^" ~ pattern ~ "$") | text }}, 1), '[^0-9{{ mark }}]', '', 'g'), ',', '.')
end
{%- endmacro %}

{# A cast alone would round `1.7` to 2 and read `0x10` as 16, so only what fits the type exactly reaches it. #}
{% macro exact_pattern(to, scale) -%}
{% set fraction = "\\d*" if to.type == "DOUBLE" else "\\d{0," ~ scale ~ "}" ~ ("0*" if to.drops_zeros else "") %}
{% set whole = "\\d+" if to.is_padded else "(?:0|[1-9]\\d{0,17})" %}
{% if to.type == "BIGINT" and not to.drops_zeros %}
{{- ("-?" ~ whole) | text -}}
{% else %}
{{- ("-?(?:" ~ whole ~ "|\\d+\\." ~ fraction ~ "|\\.(?:" ~ fraction ~ "))") | text -}}
{% endif %}
{%- endmacro %}

{% macro number(value, to) -%}
case
    {% if to.mark == "." %}
    when regexp_full_match({{ value }}, {{ exact_pattern(to, to.scale) }}) then try_cast({{ value }} as {{ to.type }})
    {% else %}
    when regexp_full_match({{ value }}, {{ exact_pattern(to, to.scale) | replace("\\.", ",") }})
        then try_cast(replace({{ value }}, ',', '.') as {{ to.type }})
    {% endif %}
    {% if to.has_exponent %}
    when regexp_full_match({{ value }}, {{ EXPONENT | text }}) then try_cast(
        list_filter([try_cast(replace({{ value }}, ',', '.') as double)], lambda x: isfinite(x){% if to.type == "BIGINT" %} and x = trunc(x){% endif %})[1]
        as {{ to.type }}
    )
    {% endif %}
    {% if to.is_dressed %}
    else list_transform([{{ undressed(value, to.mark) }}], lambda plain: case
        when not contains({{ value }}, '%') then
            case when regexp_full_match(plain, {{ exact_pattern(to, to.scale) }}) then try_cast(plain as {{ to.type }}) end
        {% if to.type == "DOUBLE" or to.scale >= 2 %}
        when regexp_full_match(plain, {{ exact_pattern(to, [to.scale - 2, 0] | max) }}) then try_cast(plain || 'e-2' as {{ to.type }})
        {% endif %}
    end)[1]
    {% endif %}
end
{%- endmacro %}
