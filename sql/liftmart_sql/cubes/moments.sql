{# A subscription counts on the day it starts, on the day it ends, and on each closing day of `periods` that it
   gave service on. Nothing counts from as_of on, so an end that is only planned has not happened. #}
{% set served %}from core.fct_{{ source.name }} as served{% endset %}
{% set is_real = "(end_date is null or end_date > start_date)" %}
(
    select 'started' as _moment, start_date as _day, *
    {{ served }}
    where start_date < {{ as_of | text }}::date and {{ is_real }}
    union all
    select 'ended', end_date, *
    {{ served }}
    where end_date < {{ as_of | text }}::date and {{ is_real }}
    union all
    select 'running', periods._day, served.*
    {{ served }}
    inner join periods
        on start_date <= periods._day and coalesce(end_date, date '9999-12-31') > periods._day
)
