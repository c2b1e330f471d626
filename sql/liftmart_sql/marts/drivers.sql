-- One row per target, feature and bin of its values, with the outcome there. Each customer counts once.
-- kind: view
{% for name in targets %}
select * from marts.drivers_{{ name }}{{ "\nunion all" if not loop.last }}
{% endfor %}
