"""How large an input may be. Each limit is far above real use, and is checked before memory is spent."""

COLUMNS = 5_000
LINE_BYTES = 2_000_000
JSON_DEPTH = 64
JSON_DOCUMENT_BYTES = 1_000_000_000
WORKBOOK_BYTES = 1_000_000_000
"""Once unpacked."""
SHEET_CELLS = 50_000_000
"""In the rectangle from a sheet's first cell to its last."""
PACKING_RATIO = 500
"""How much larger than its archive a file may be, once it is past `PACKING_ALLOWANCE` bytes."""
PACKING_ALLOWANCE = 100_000_000
