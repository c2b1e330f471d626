select *, row_number() over (partition by invoice_no order by posted desc) = 1 as is_latest from loaded.invoices
