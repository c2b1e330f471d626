-- One row per customer, day and category of a Spark source, and per span in which its rows were the known version.
select
    customer_id,
    event_date,
{% for field in categories %}
    {{ field.name | id }},
{% endfor %}
    _known_date,
{% if source.key %}
    _superseded_date,
{% endif %}
    cast(year(event_date) * 100 + month(event_date) as integer) as _load_id,
{% for field in measures %}
    sum({{ field.name | id }}) as {{ field.name | id }},
    count({{ field.name | id }}) as {{ ("_" ~ field.name ~ "_count") | id }},
    max({{ field.name | id }}) as {{ ("_" ~ field.name ~ "_max") | id }},
{% endfor %}
    count(*) as _row_count
from staging.{{ source.name }}
group by all
