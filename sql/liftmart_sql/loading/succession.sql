{# How the rows of an overwritten file stand to those that follow them. Repeated rows are matched one to one. #}
{% macro numbered(rows, time, identity) -%}
select
    _line,
    {{ time }}::timestamp as moment,
    row({{ identity | join(", ") }}) as identity,
    row_number() over (partition by {{ identity | join(", ") }} order by _line) as occurrence
from {{ rows }}
where _faults is null
{%- endmacro %}

with old as ({{ numbered(old_rows, old_time, old_identity) }}),

new as ({{ numbered(new_rows, new_time, new_identity) }}),

period as (select min(moment) as first_at, max(moment) as last_at, quantile_disc(moment, 0.5) as middle_at from new),

compared as (
    select
        old._line,
        old.moment,
        new._line is not null as is_matched,
        old.moment::date < period.first_at::date as is_before,
        old.moment::date > period.last_at::date as is_after,
        old.moment > period.first_at and old.moment <= period.last_at as is_within
    from old
    cross join period
    left join new
        on old.identity is not distinct from new.identity
        and {{ "new.occurrence = 1" if is_keyed else "old.occurrence = new.occurrence" }}
)

{% if wants_lines %}
-- Where the new file repeats most of a stretch of time, it restates it: what it leaves out was corrected.
select _line
from compared
where not is_matched
    {% if not is_keyed %}
    and not (is_within and (select coalesce(avg(is_matched::int), 0) >= 0.5 from compared where is_within))
    {% endif %}
{% else %}
select
    count(*),
    count(*) filter (where is_matched),
    count(*) filter (where is_before and not is_matched),
    count(*) filter (where is_after and not is_matched),
    min(moment),
    max(moment),
    max(moment) filter (where is_before),
    min(moment) filter (where is_after),
    any_value(first_at),
    any_value(middle_at),
    any_value(last_at)
from compared, period
{% endif %}
