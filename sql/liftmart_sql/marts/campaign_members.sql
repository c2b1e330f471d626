{% from "macros/campaigns.sql" import IN_FILE, OWN %}
{% from "macros/sources.sql" import customer_id %}
-- One row per campaign and customer assigned to it, the control group included.
-- key: source, campaign, customer_id
/* Assignments: {{ stamp }} */
select
    {{ OWN }} as source, -- The contacts source, "liftmart campaign" for one that liftmart drew, or "customer file".
    campaign, -- The campaign's name.
    {{ customer_id("real_id", hides_ids) }} as customer_id, -- The customer's id, as text.
    if(is_control, 'control', 'contacted') as arm, -- The group that the customer was assigned to.
    is_control, -- The customer was held out, and not contacted.
    start_date, -- The customer's first day in the campaign. Null where the arm is a column of the customer file.
    rank, -- Their place in their arm of a campaign that liftmart drew, where 1 is first.
    decile, -- Their tenth of that campaign by score, where 1 is highest.
    score, -- Their score at the draw.
    value as frozen_value, -- What they were worth at the draw.
    first_label -- For a target without dates, its label at the draw.
from history.assignments
inner join history.campaigns using (campaign)
where not is_cancelled
{% for source in contacts %}

union all by name

select * from (
    select
        {{ source.name | text }} as source,
        campaign::varchar as campaign,
        customer_id,
        coalesce(arm::varchar, {{ UNKNOWN if source.arm else "'contacted'" }}) as arm,
        is_control,
        event_date as start_date
    from core.fct_{{ source.name }}
    where customer_id <> {{ UNKNOWN }}
    -- A customer stays in the arm that they first had, whatever was sent to them later.
    qualify row_number() over (partition by campaign, customer_id order by event_date, is_control, arm) = 1
)
{% endfor %}
{% for name, column, control in experiments %}

union all by name

select
    {{ IN_FILE }} as source,
    {{ name | text }} as campaign,
    customer_id,
    {{ column | id }}::varchar as arm,
    {% if control %}
    {{ column | id }}::varchar in ({{ control | map("text") | join(", ") }}) as is_control
    {% else %}
    false as is_control
    {% endif %}
from marts.customer_360
where trim({{ column | id }}::varchar) <> ''
{% endfor %}
