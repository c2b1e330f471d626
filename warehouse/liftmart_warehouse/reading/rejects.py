"""The rows that could not be typed: which they are, why, and whether there are too many."""

from collections.abc import Sequence

from liftmart_warehouse.reading.conversions import Conversion
from liftmart_warehouse.reading.extract import BLANK, NOT_A_DATE, Extract, Input, Reject
from liftmart_warehouse.reading.stored import Stored, keep_rows, stored_rows
from liftmart_warehouse.templates import render

_SCIENTIFIC = "the id is in scientific notation"
_REASONS = {
    "number": "the value is not a number",
    "time": NOT_A_DATE,
    "boolean": "the value is neither yes nor no",
    "text": _SCIENTIFIC,
}
_FETCH_ROWS = 10_000


def faulty_positions(source: Input, stored: Stored) -> set[int]:
    if not stored.value_count("_text"):
        return set()
    rows = source.db.execute(f"select distinct _faults from {stored_rows([stored.path])} where _faults != ''")
    return {int(fault) for (faults,) in rows.fetchall() for fault in faults.split() if fault.isdigit()}


def drop_total(source: Input, extract: Extract, conversions: Sequence[Conversion], stored: Stored) -> Stored:
    """Without the last row, if that sums the others."""
    line = extract.possible_total
    if line is None:
        return stored
    cells = [f"c{index}" for index, to in enumerate(conversions) if to.family == "number"]
    query = render("reading/is_total.sql", rows=stored_rows([stored.path]), cells=cells, line=line)
    if not source.db.execute(query).fetchall()[0][0]:
        return stored
    extract.notes.append(f"{source.label}: line {line} is a totals row, and was not loaded.")
    return keep_rows(source, stored.path, f"_line != {line}")


def set_rejects_aside(
    source: Input, extract: Extract, conversions: Sequence[Conversion], stored: Stored
) -> tuple[Stored, list[Reject]]:
    rejects = list(extract.rejects)
    loaded = stored.row_count - stored.value_count("_faults")
    rejected = len(rejects) + stored.value_count("_text")
    if stored.value_count("_text"):
        by_position = {str(to.position): to for to in conversions}
        result = source.db.execute(
            f"select _line, _faults, _text from {stored_rows([stored.path])} where _faults != ''"
        )
        while rows := result.fetchmany(_FETCH_ROWS):
            rejects += [_reject(source, extract, by_position, *row) for row in rows]
            source.check_rejects(rejects, loaded + rejected, rejected)
    source.check_rejects(rejects, loaded + rejected)
    if not loaded + rejected and not extract.has_lines:
        raise source.has_no_rows()
    if loaded < stored.row_count:
        whole, stored = stored, keep_rows(source, stored.path, "_faults is null")
        whole.path.unlink()
    return stored, sorted(rejects, key=lambda reject: reject.line)


def _reject(
    source: Input, extract: Extract, conversions: dict[str, Conversion], line: int, faults: str, text: str
) -> Reject:
    found = []
    for fault in faults.split():
        position, _, blank = fault.partition(":")
        to, header = conversions[position], extract.headers[int(position)]
        reason = BLANK if blank else _REASONS[to.family]
        if reason == _SCIENTIFIC:
            raise source.error(
                f'has ids in "{header}" that a spreadsheet turned into scientific notation, like 1.23E+11, '
                f"first on line {line}. Their last digits are lost, so export the column again as text. If "
                f"they are the real ids, set {source.options.type_setting(header, 'text')}."
            )
        found.append(Reject(line, header, reason, text))
    return found[0]
