"""Random tables, written in random dialects by Python's own csv module, come back as they were."""

import csv
import io
from datetime import date, datetime
from decimal import Decimal

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.reading.saved import read_saved

texts = st.text("abéß€ ,;|\t\"'\n#%\\", max_size=8).map(lambda middle: f"x{middle}y")
integers = st.integers(-(10**12), 10**12)
money = st.decimals(-(10**7), 10**7, places=2)
days = st.dates(date(1970, 1, 1), date(2060, 1, 1))
rows = st.tuples(
    st.none() | texts,
    st.none() | integers,
    st.none() | money,
    st.none() | days,
    days.map(lambda day: datetime(day.year, day.month, day.day, day.day % 24, day.month)),
)
# This row proves the decimal mark and the order of day and month, which a table may otherwise leave open.
PROOF = ("xy", 1, Decimal("0.25"), date(2024, 1, 31), datetime(2024, 1, 31, 13, 5))

NUMBER_STYLES = [
    str,
    lambda number: f"{number:,}",
    lambda number: f"{number:,}".translate(str.maketrans(",.", ".,")),
    lambda number: f"{number:,} €".translate(str.maketrans(",.", " ,")),
    lambda number: f"(${-number:,})" if number < 0 else f"${abs(number):,}",
]
DAY_STYLES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]
CLOCK_STYLES = [" %H:%M", " %H:%M:%S", " %I:%M %p"]


@settings(derandomize=True, deadline=None, phases=[Phase.generate], max_examples=25)
@given(
    table=st.lists(rows, max_size=12),
    delimiter=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    title=st.sampled_from([[], [["Monthly export"]], [["Monthly export", "", "", "", ""], []]]),
    styles=st.tuples(*map(st.sampled_from, (NUMBER_STYLES, DAY_STYLES, CLOCK_STYLES, ["", "NA", " "]))),
)
def test_a_table_comes_back_from_any_dialect(
    tmp_path_factory, table, delimiter, line_end, quoting, encoding, title, styles
):
    number, day, clock, missing = styles
    table = [*table, PROOF]
    file = io.StringIO()
    writer = csv.writer(file, delimiter=delimiter, lineterminator=line_end, quoting=quoting)
    writer.writerows([*title, ["Text", "Count", "Fee", "Day", "Moment"]])
    lines = []
    for text, count, fee, on, at in table:
        lines.append(file.getvalue().count("\n") + 1)
        numbers = [missing if value is None else number(value) for value in (count, fee)]
        writer.writerow([text, *numbers, on.strftime(day) if on else missing, at.strftime(day + clock)])
    result = read_saved(tmp_path_factory.mktemp("table"), file.getvalue().encode(encoding))
    assert result.rejects == []
    assert result.rows == table
    assert result.lines == lines
