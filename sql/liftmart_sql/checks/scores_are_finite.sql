-- Every score is a finite number. DuckDB sorts NaN above all others, so a broken row would lead the list.
select target, customer_id, score from marts.scores where score is null or not isfinite(score)
