{% from "macros/campaigns.sql" import IN_FILE, OWN, with_value %}
{% from "macros/outcomes.sql" import labelled %}
-- One row per campaign, target and customer assigned, with what became of them.
with members as (
    select campaign_members.*, campaigns.target as own_target
    from marts.campaign_members
    inner join marts.campaigns using (source, campaign)
),

{% for target, measure, extracts in targets %}
{% set rows %}
{% if target.is_dated %}
    select
        members.*,
        start_date as cutoff_date,
        (start_date + {{ target.horizon.sql }}{{ " + " ~ target.grace.sql if target.kind == "cancellation" }})::date as known_date,
        coalesce(known_date <= coverage.as_of_date, false) as is_closed,
        -- Before the source begins, everybody would seem to have done nothing.
        if(is_closed and start_date >= coverage.first_date, labels.label, null) as outcome
    from members
    inner join core.coverage on coverage.source = {{ target.source | text }}
    inner join (
        {{ labelled(target, "select distinct customer_id, start_date as cutoff_date from members where start_date is not null", measure) }}
    ) as labels on labels.customer_id = members.customer_id and labels.cutoff_date = members.start_date
{% else %}
    select
        members.*,
        null::date as cutoff_date,
        null::date as known_date,
        -- The label has no date of its own. A change since the draw, or an extract's date, shows that it is later.
        case source
            when {{ OWN }} then bool_or(label is not null and label is distinct from first_label) over whole
            when {{ IN_FILE }} then true
            else coalesce(max(extract_date) over () > max(start_date) over whole, true)
        end as is_closed,
        -- A label that may be older than the contact is no outcome of it.
        if(source in ({{ OWN }}, {{ IN_FILE }}) or extract_date > start_date, label, null) as outcome
    from members
    left join (
        select customer_id, max(extract_date) as extract_date
        from (
            select null::varchar as customer_id, null::date as extract_date
    {% for source in extracts %}
            union all
            select customer_id, extract_date from staging.{{ source.name }}
    {% endfor %}
        )
        group by customer_id
    ) as extracts using (customer_id)
    left join marts.labels_{{ target.name }} using (customer_id)
    where source <> {{ OWN }} or own_target = {{ target.name | text }}
    window whole as (partition by source, campaign)
{% endif %}
{% endset %}
of_{{ target.name }} as (
    select {{ target.name | text }} as target, * from ({{ with_value(target, rows) }})
),

{% endfor %}
stacked as (
{% for target, _, _ in targets %}
    select * from of_{{ target.name }}{{ " union all by name" if not loop.last }}
{% endfor %}
)

select
    source,
    campaign,
    target, -- The target whose label is the outcome.
    customer_id,
    arm,
    is_control,
    start_date,
    known_date, -- The day on which the outcome is known: the horizon's end, plus any grace.
    is_closed, -- The data reaches that day.
    if(is_closed, outcome, null)::double as outcome, -- The target's label from start_date on. Null while it is unknown.
    coalesce(if(target = own_target, frozen_value, null), value) as value, -- What the customer was worth at the start.
    if(target = own_target, decile, null) as decile -- Their tenth by score of a campaign drawn for this target.
from stacked
order by target, source, campaign, customer_id
