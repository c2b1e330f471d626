-- The customers of a campaign who are to be contacted, as they were drawn.
select
    assignments.rank,
    real_id,
{% for figure in figures %}
    {{ "assignments." ~ figure if figure.startswith("reason") else "round(assignments." ~ figure ~ ", 6)" }},
{% endfor %}
{% for table, name in columns %}
    {{ table }}.{{ name | id }},
{% endfor %}
from history.assignments
inner join pool using (real_id)
inner join people using (real_id)
inner join marts.customer_360 on customer_360.customer_id = people.customer_id
where assignments.campaign = $campaign and not assignments.is_control
order by assignments.rank
