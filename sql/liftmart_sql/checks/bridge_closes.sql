-- Each month's opening and movements add up to its closing, exactly.
select month, opening + {{ gains | join(" + ") }} - {{ losses | join(" - ") }} as expected, closing
from {{ table }}
where expected is distinct from closing
