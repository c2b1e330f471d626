-- What a readout needs of each customer in one campaign.
select arm, is_control, start_date, known_date, is_closed, outcome, value, decile
from {{ outcomes }}
where target = $target and source = $source and campaign = $campaign
