{% from "macros/subscribers.sql" import per_customer %}
-- One row per events source and RFM segment.
-- key: source, segment
select
    source,
    segment,
    count(*) as customer_count, -- Customers in the segment.
    count(*) / sum(count(*)) over (partition by source) as customer_share, -- Their share of the source's customers.
    avg(recency_days) as mean_recency_days, -- Mean days since they were last active.
    avg(frequency) as mean_frequency, -- Mean number of active days.
    {{ per_customer("sum(rfm.monetary)", "count(*)") }} as mean_monetary, -- Mean total of the measure.
    sum(rfm.monetary) as monetary, -- The segment's total of the measure.
    measure,
    is_scheduled
from marts.rfm
group by source, segment, measure, is_scheduled
order by source, avg(recency_score + frequency_score) desc, segment
