{% from "macros/subscribers.sql" import as_of %}
-- One row: the days over which the subscriptions tell who stayed and who left.
with span as (
    select min(first_date) as first_date, {{ as_of(sources) }} as as_of_date
    from core.coverage
    where source in ({{ sources | map(attribute="name") | map("text") | join(", ") }})
),

ends as (
    select
        min(end_date) as first_end,
        count(end_date) as end_count,
        -- Nobody is expected to leave during a minimum term.
        quantile_disc(end_date - start_date, 0.05)::integer as shortest_stay
    from marts.subscriber_spells
),

-- An extract often holds old starts but only recent ends. It shows as a long time in which many could have
-- left, and nobody did.
exposure as (
    select
        sum(greatest(first_end - (start_date + shortest_stay), 0)) as days_before,
        sum(greatest(coalesce(end_date, as_of_date) - greatest(start_date + shortest_stay, first_end), 0)) as days_after,
        count(*) filter (where start_date < as_of_date - 365) as long_stay_count
    from marts.subscriber_spells, ends, span
    where start_date >= first_date
)

select
    first_date, -- The first day of steady data.
    case
        when end_count * days_before > 10 * days_after and end_count >= 10 then first_end
        when end_count = 0 and long_stay_count >= 50 then as_of_date
    end as ends_known_date, -- Those who left before this day are missing from the extract. Null if nobody seems to be.
    least(as_of_date - {{ grace.sql }}, as_of_date - 1)::date as settled_date, -- An end after this day may yet turn out to be a gap of under {{ grace }}.
    as_of_date -- The data is complete up to, and not including, this day.
from span, ends, exposure
