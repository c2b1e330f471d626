-- One row per day that the sources cover, and per stray day that a fact names.
-- key: date
with days as (
    select unnest(generate_series(min(first_date), max(as_of_date), interval 1 day))::date as date
    from core.coverage
{% for source in sources %}
    union
    select day from core.volume_{{ source.name }}
    {% if source.end %}
    union
    select end_date from core.fct_{{ source.name }} where end_date is not null
    {% endif %}
{% endfor %}
)

select
    date, -- The day.
    year(date) as year, -- The calendar year.
    strftime(date, '%Y-Q') || quarter(date) as quarter, -- The quarter, such as 2026-Q1.
    date_trunc('month', date)::date as month, -- The first day of the month.
    date_trunc('week', date)::date as week, -- The Monday of the week.
    dayname(date) as weekday, -- The day's name.
    isodow(date) >= 6 as is_weekend -- Saturday or Sunday.
from days
order by date
