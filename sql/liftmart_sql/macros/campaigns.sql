{# The `source` of the campaigns that liftmart drew, and of those whose arm is a column of the customer file.
   A source's own name holds no space. #}
{% set OWN = "'liftmart campaign'" %}
{% set IN_FILE = "'customer file'" %}

{# `rows`, which have customer_id and cutoff_date, with what each customer was worth then. Null without economics. #}
{% macro with_value(target, rows) %}
{% set economics = target.economics %}
{% if economics and economics.value is string %}
select given.*, coalesce(worth.value, (select avg(value) from marts.value_{{ target.name }})) as value
from ({{ rows }}) as given
    {% if target.is_dated %}
asof left join marts.value_{{ target.name }} as worth
    on worth.customer_id = given.customer_id and worth.cutoff_date <= given.cutoff_date
    {% else %}
left join marts.value_{{ target.name }} as worth on worth.customer_id = given.customer_id
    {% endif %}
{% else %}
select *, {{ economics.value * economics.value_factor if economics else "null" }}::double as value from ({{ rows }})
{% endif %}
{% endmacro %}

{# The held-out predictions of a target's champion. #}
{% macro held_out(target) %}
select predictions.*
from evaluation.predictions
inner join evaluation.models on models.target = predictions.target and models.champion = predictions.model
where predictions.target = {{ target.name | text }}
{% endmacro %}

{# Of a row: its customer is among about `most` of the `total`, chosen by a hash so that the choice repeats. #}
{% macro is_sampled(most, total) -%}
md5_number_upper(customer_id) / pow(2, 64) < {{ most }} / ({{ total }})
{%- endmacro %}
