-- The features that say most about any target, best first.
select feature from marts.drivers group by feature order by min(feature_rank), feature limit 100
