{% set Z = "1.959963984540054::double" %}

{# One end of Wilson's 95% score interval: the lower for the sign "-", the upper for "+". Null without trials. #}
{% macro wilson(successes, trials, sign) -%}
case when {{ trials }} > 0 then least(1, greatest(0,
        ({{ successes }} + pow({{ Z }}, 2) / 2 {{ sign }} {{ Z }} * sqrt({{ successes }} * (1 - {{ successes }} / {{ trials }}) + pow({{ Z }}, 2) / 4))
        / ({{ trials }} + pow({{ Z }}, 2))
    )) end
{%- endmacro %}
