-- Keep a draw, with the reasons for its scores.
insert into store.history.assignments by name
select $campaign as campaign, drawn.* exclude (customer_id), reason_1, reason_2, reason_3
from drawn
inner join marts.scores on scores.customer_id = drawn.customer_id and scores.target = $target
