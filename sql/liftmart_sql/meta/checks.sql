-- One row per check, with its latest result. A failed blocking check stops the run, so only warnings fail here.
select
    table_name, -- The table that it guards.
    check_name, -- The claim that it tests.
    description, -- The claim in words, and what to do if it fails.
    is_blocking, -- A failure stops the run, where otherwise it warns.
    failing_count = 0 as has_passed, -- No row offends.
    failing_count, -- The number of offending rows.
    nullif(examples, '') as examples, -- A few of them.
    checked_at -- When it last ran, in UTC.
from state.checks
order by table_name, check_name
