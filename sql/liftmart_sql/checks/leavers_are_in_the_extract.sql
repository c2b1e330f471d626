-- Some subscribers have left. Where none ever has, the extract seems to hold only the current ones, so churn,
-- cohorts and survival are left blank. Load the subscriptions that have ended too.
-- severity: warn
select first_date, as_of_date from marts.subscriber_coverage where ends_known_date = as_of_date
