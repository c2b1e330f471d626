-- One row per row of a live load that could not be read. The line's text stays in the private store.
select
    rejects.load_id, -- The row of meta.loads that read it.
    rejects.source, -- The source's name.
    rejects.file, -- The file, or the database table.
    rejects.line, -- The line of the file, or the row of the sheet.
    rejects.column_name, -- The column at fault, if one is.
    rejects.reason -- Why it could not be read.
from history.rejects
inner join history.loads using (load_id)
where loads.status = 'active' and rejects.source in ({{ config.sources | map("text") | join(", ") }})
order by rejects.load_id, rejects.line
