select customer_id, posted::timestamp as happened_at, margin, overdue
from {{ ref('invoices') }}
qualify row_number() over (partition by invoice_no order by posted) = 1
