-- One row per thing that a run has to say about a table: a column left out, a totals row skipped.
select
    table_name, -- The table that it concerns.
    note[2] as level, -- info or warning.
    note[1] as note -- The note, in words.
from (select table_name, built_at, unnest(from_json(notes, '[["varchar"]]')) as note, generate_subscripts(from_json(notes, '[["varchar"]]'), 1) as place from state.builds)
order by built_at, place
