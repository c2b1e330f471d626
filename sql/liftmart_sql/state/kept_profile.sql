select * exclude (stamp)
from state.profile_{{ part }}
order by list_position([{{ tables | map("text") | join(", ") }}], table_name), rowid
