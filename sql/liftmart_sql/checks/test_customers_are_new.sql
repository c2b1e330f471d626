-- No customer of the test file {{ test.name }} is also in {{ source.name }}, or the models would be judged on rows
-- that they learned from. Remove them from one of the files.
select customer_id from staging.{{ test.name }}
intersect
select customer_id from staging.{{ source.name }}
