select customer_id, read_on::timestamp as happened_at, data_gb, dropped_calls from loaded.usage
