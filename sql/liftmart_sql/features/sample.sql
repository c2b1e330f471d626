-- At most about {{ most }} labelled rows of a target. The rarer of zero and non-zero labels is thinned less, and each
-- row's weight restores the totals. Rows are chosen by a hash of the customer, so the choice repeats.
with sizes as (
    select label <> 0 as is_case, count(*) as row_count from marts.labels_{{ target.name }} group by all
),

shares as (
    select
        is_case,
        least(1, greatest({{ most }} / 2, {{ most }} - (sum(row_count) over () - row_count)) / row_count) as share
    from sizes
),

chosen as (
    select customer_id, cutoff_date, label, 1 / share as weight
    from marts.labels_{{ target.name }}
    inner join shares on is_case = (label <> 0)
    where share = 1 or md5_number_upper(customer_id) / pow(2, 64) < share
)

select
    chosen.customer_id,
    chosen.cutoff_date,
    chosen.label,
    chosen.weight as _weight,
{% for name, column in extras.items() %}
    {{ column }} as {{ name }},
{% endfor %}
from chosen
{% if target.is_dated %}
inner join marts.cutoffs on cutoffs.target = {{ target.name | text }} and cutoffs.cutoff_date = chosen.cutoff_date
{% elif extras %}
inner join marts.customer_360 as customer on customer.customer_id = chosen.customer_id
inner join core.dim_customer as version on version.customer_id = chosen.customer_id and version.is_current
{% endif %}
