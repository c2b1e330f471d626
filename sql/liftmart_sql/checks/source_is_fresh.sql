{% from "macros/sources.sql" import day %}
-- The newest {{ "row" if source.time or source.start else "load" }} of {{ source.name }} is at most {{ source.freshness }} old. Check that its extract still arrives.
-- severity: warn
{% if source.time or source.start %}
{% set column = day(source) if source.is_fact else "extract_date" %}
select max({{ column }}) as newest_date from staging.{{ source.name }} where {{ column }} <= {{ today | day }}
{% else %}
select max(loaded_at)::date as newest_date from history.loads where source = {{ source.name | text }} and status = 'active'
{% endif %}
having newest_date is null or newest_date < {{ today | day }} - {{ source.freshness.sql }}
