-- A regular feed has no long silence, which would look as if every customer had stopped. Load the missing
-- files of {{ source.name }}, set an earlier as_of or, if it really pauses, set sources.{{ source.name }}.regular = false.
with days as (
    select day, sum(row_count) as row_count
    from (
        select day, row_count from core.volume_{{ source.name }} where row_count > 0
{% if source.end %}
        union all
        select end_date, 1 from core.fct_{{ source.name }}
{% endif %}
    )
    where day >= (select first_date from core.coverage where source = {{ source.name | text }})
        and day < (select max(cutoff_date) from marts.cutoffs)
    group by day
),

gaps as (
    select
        day,
        row_count,
        lead(day) over (order by day) is null as is_last,
        coalesce(lead(day) over (order by day), (select max(cutoff_date) from marts.cutoffs)) - day as gap_days
    from days
),

-- The feed's habit is judged without its longest gap, which may be the silence itself.
ordinary as (
    select * from gaps where not is_last qualify row_number() over (order by gap_days desc, day) > 1
),

habit as (
    select
        -- The gap that a day picked at random falls in: 1 for a daily feed, about 30 for a monthly one.
        sum(gap_days * gap_days) / sum(gap_days) as usual_gap_days,
        sum(row_count) / sum(gap_days) as daily_rate
    from ordinary
    having count(*) >= 2
)

select day + 1 as silent_from, gap_days - 1 as silent_days
from gaps, habit
where gap_days > greatest(if(is_last, 10, 14), 1.5 * usual_gap_days)
    and gap_days * daily_rate >= 15
{% if source.end %}
    -- Contracts come in bursts, and old ones thinly, so only a silence at the end tells of a stale extract.
    and is_last and gap_days > 31
{% endif %}
    and day + gap_days::integer > (select min(cutoff_date) from marts.cutoffs) - interval 12 months
