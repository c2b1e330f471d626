{# The steps of a query that lead from `sample` and `overall` to `bins`: one row per feature and bin of its values. #}
{% macro cells(features, type) %}
select label, unnest(range({{ features | length }})) as position, unnest([{{ features | join(", ") }}]::{{ type }}[]) as value from sample
{% endmacro %}
{% macro shown(number) -%}
format('{:.10g}', format('{:.6g}', {{ number }})::double)
{%- endmacro %}
-- Amounts are centred before they are squared, which keeps their variance exact.
{% for name, features, type in [("numbers", numbers, "double"), ("words", words, "varchar")] %}
{{ name }} as (
    select
        position,
        {{ "case when isfinite(value) then value end" if name == "numbers" else "value" }} as member,
        count(*) as n,
        sum(label)::double as label_sum,
        sum(pow(label - overall_mean, 2)) as squares
    from ({{ cells(features.values() | list, type) }}), overall
    group by all
),

{% endfor %}
bins as (
    select
        ([{{ numbers | map("text") | join(", ") }}]::varchar[])[position + 1] as feature,
        place,
        case
            when min(member) = max(member) then {{ shown("min(member)") }}
            else {{ shown("min(member)") }} || ' to ' || {{ shown("max(member)") }}
        end as bin,
        min(member) as min_value,
        max(member) as max_value,
        sum(n) as n,
        sum(label_sum) as label_sum,
        sum(squares) as squares
    from (
        select
            *,
            case
                when member is null then null
                when count(*) over known <= {{ bin_count }} then row_number() over (known order by member)
                else {{ bin_count }} * (2 * sum(n) over (known order by member) - n) // (2 * sum(n) over known)
            end as place
        from numbers
        window known as (partition by position, member is null)
    )
    group by position, place
    union all
    select
        ([{{ words | map("text") | join(", ") }}]::varchar[])[position + 1],
        place,
        case when count(*) = 1 then min(member) else '(other)' end,
        null,
        null,
        sum(n),
        sum(label_sum),
        sum(squares)
    from (
        select
            *,
            case when member is not null then
                least(row_number() over (partition by position, member is null order by n desc, member), {{ bin_count + 1 }})
            end as place
        from words
    )
    group by position, place
),
