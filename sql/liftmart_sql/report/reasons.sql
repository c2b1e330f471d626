-- The commonest main reasons in the top tenth of a list. Each customer's own figure is cut off, and so is the
-- window, which would list one reason several times. A reason that few share could point to a person.
select
    reason_1
        .regexp_replace('( is (low|high|early|recent)) \([^()]*\)$', '\1')
        .regexp_replace(' (in|over) the last (\d+ )?(day|week|month|year)s?( is (low|high))$', '\4') as reason,
    count(*) as customer_count
from marts.scores
where target = {{ target | text }} and decile = 1 and reason_1 is not null
group by reason
having customer_count >= 5
qualify customer_count >= max(customer_count) over () / 5
order by customer_count desc, reason
limit 2
