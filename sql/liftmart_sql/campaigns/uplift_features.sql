-- The features for a target's uplift model. Who a customer is can decide their response to contact without
-- predicting the outcome, so attributes get half of the places whatever their importance.
select feature
from marts.screen_{{ target.name }} as screen
left join (select * from evaluation.importance where target = {{ target.name | text }}) using (feature)
where status in ('used', 'suspect')
order by
    list_contains($facts::varchar[], source)
    or row_number() over (partition by list_contains($facts::varchar[], source) order by rank, feature) > {{ most // 2 }},
    rank,
    feature
limit {{ most }}
