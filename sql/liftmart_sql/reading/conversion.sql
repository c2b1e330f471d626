{# How one cell is cleaned, typed and judged under a `Conversion`. Import it with context, for `zone` and `missing`. #}
{% import "reading/cells.sql" as cells %}
{% import "reading/date_parsing.sql" as date_parsing %}
{% import "reading/dates.sql" as dates %}
{% import "reading/numbers.sql" as numbers %}

{% macro cleaned(cell, to) -%}
{% if to.source_type in ("DOUBLE", "FLOAT") and not to.is_native %}
{# A float holds whole numbers exactly only so far. Past that it is written as a spreadsheet would. #}
case
    when not isfinite({{ cell }}) then null
    when {{ cell }} != trunc({{ cell }}) then {{ cell }}::varchar
    when abs({{ cell }}) <= {{ 2 ** (53 if to.source_type == "DOUBLE" else 24) }} then {{ cell }}::bigint::varchar
    else printf('%.15e', {{ cell }})
end
{% elif to.source_type in ("DOUBLE", "FLOAT") or to.is_native and to.family == "time" %}
case when isfinite({{ cell }}) then {{ cell }} end
{% elif to.source_type != "VARCHAR" %}
{{ cell }}{{ "" if to.is_native else "::varchar" }}
{% elif to.is_untidy or to.family == "text" and not to.is_id %}
{{ cells.trimmed(cell) }}
{% else %}
{{ cell }}
{% endif %}
{%- endmacro %}

{% macro is_scientific(value) -%}
regexp_full_match({{ value }}, '\s*(\d([.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+)\s*')
{%- endmacro %}

{% macro typed(value, to) -%}
{% if to.is_native and to.source_type == "TIMESTAMP WITH TIME ZONE" %}
{{ dates.localised(value, zone) }}
{% elif to.is_native and to.family == "time" %}
{{ value }}
{% elif to.is_native and to.source_type == "FLOAT" %}
{# By way of text, or 19.99 would become 19.989999771118164. #}
try_cast({{ value }}::varchar as {{ to.type }})
{% elif to.is_native and to.type == "BIGINT" and to.source_type.startswith("D") %}
case when {{ value }} = trunc({{ value }}) then try_cast({{ value }} as bigint) end
{% elif to.is_native %}
try_cast({{ value }} as {{ to.type }})
{% elif to.is_plain %}
try_cast({{ value }} as {{ to.type }})
{% elif to.family == "number" %}
{{ numbers.number(value, to) }}
{% elif to.family == "time" %}
{{ date_parsing.moment(value, to, zone) }}
{% elif to.family == "boolean" %}
case
    when lower({{ value }}) in ('yes', 'y', 'true', 't', '1') then true
    when lower({{ value }}) in ('no', 'n', 'false', 'f', '0', '-1') then false
end
{% elif to.source_type.endswith(("INT", "INTEGER")) %}
{{ value }}
{% elif to.is_id %}
case
    when regexp_full_match({{ value }}, '[\w-]*\d[\w-]*') then {{ value }}
    {% if not to.has_exponent %}
    when {{ is_scientific(value) }} then null
    {% endif %}
    {% if to.is_customer %}
    when lower({{ cells.trimmed(value) }}) in ({{ missing.MARKERS | map("text") | join(", ") }}) then null
    {% endif %}
    else nullif(regexp_replace(nfc_normalize({{ cells.trimmed(value) }}), '^(-?\d+)(?:\.0+|,00?)$|^="(.*)"$', '\1\2'), '')
end
{% else %}
{# macOS writes é as two characters, which would make two categories of one. #}
nfc_normalize({{ value }})
{% endif %}
{%- endmacro %}

{# Why a row may not be loaded as it is. Each is a condition, or nothing where it cannot arise. #}
{% macro is_unreadable(to) -%}
{% set value, result = "v" ~ to.position, "t" ~ to.position %}
{% if to.doubt == "any" %}
{{ value }} is not null
{% elif to.doubt == "typed" %}
case when {{ value }} not between 'A' and '{' then regexp_full_match({{ value }}, {{ (numbers.LOOSE ~ "|" ~ dates.STARTS) | text }}) end
{% elif to.is_native and to.source_type != to.type and to.family == "number" %}
{{ result }} is null and {{ value }} is not null
{% elif to.is_plain and to.type == "DOUBLE" %}
case when {{ value }} is not null then {{ result }} is null or not isfinite({{ result }})
    or not regexp_full_match({{ value }}, '-?((0|[1-9]\d{0,17})|(\d+\.\d*|\.\d+|\d+[eE][-+]?\d+)([eE][-+]?\d+)?)')
end
{% elif to.is_plain %}
{# A cast takes more than it should. Writing the number back is the quickest proof that it was right. #}
case
    when {{ result }}::varchar is distinct from {{ value }}
    then {{ result }} is null or not regexp_full_match({{ value }}, {{ numbers.exact_pattern(to, to.scale) }})
end
{% elif to.is_id and not to.has_exponent %}
case when {{ result }} is null then {{ is_scientific(value) }} end
{% elif not to.is_native and to.family != "text" %}
{% if to.doubt == "clock" %}{{ result }} != {{ result }}::date or {% endif %}
{% if to.is_untidy %}
case when {{ result }} is null and {{ value }} is not null then
    lower({{ value }}) not in ({{ missing.MARKERS | map("text") | join(", ") }})
    {% if to.drops_placeholders %}and lower({{ value }}) not in ({{ missing.PLACEHOLDERS | map("text") | join(", ") }}){% endif %}
    {% if to.drops_words %}and regexp_matches({{ value }}, '\d'){% endif %}
end
{% else %}
{{ result }} is null and {{ value }} is not null
{% endif %}
{% endif %}
{%- endmacro %}
