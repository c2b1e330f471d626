{# Every leaf of a JSON Lines file as text, so that it is typed by the same rules as a CSV file's cells. #}
(
    select {% for pointer in pointers %}cells[{{ loop.index }}] as c{{ loop.index0 }}, {% endfor %}

    from (
        select json_extract_string(json, [{{ pointers | map("text") | join(", ") }}]) as cells
        from {{ objects }}
    )
)
