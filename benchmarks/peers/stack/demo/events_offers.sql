select customer as customer_id, sent::timestamp as happened_at from loaded.offers where "group" <> 'Holdout'
