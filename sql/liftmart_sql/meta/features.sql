-- One row per target and column considered as its feature: whether the models get it and, if not, why.
{% for name in targets %}
select {{ name | text }} as target, * from marts.screen_{{ name }}{{ "\nunion all" if not loop.last }}
{% endfor %}
