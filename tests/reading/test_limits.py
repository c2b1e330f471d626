"""Past each limit a file is refused, in a process whose memory and processor time are capped."""

import gzip
import json
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter

from liftmart_warehouse.reading import limits
from tests.reading.saved import read_saved

READ_UNDER_CAPS = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (700 << 20, 700 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from liftmart_warehouse.database import in_memory
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.reading import read_table

for path in sys.argv[1:]:
    try:
        read_table(in_memory(threads=1), path, "rows")
        print(json.dumps("was read"))
    except ProjectError as error:
        print(json.dumps(str(error)))
"""
CAUSES = {
    "wide.csv": "has 100,000 columns, and the limit is 5,000",
    "wide.jsonl": "columns, and the limit is 5,000",
    "long.csv": "more than 2,000,000 bytes on line 2",
    "deep.jsonl": "nested more than 64 deep",
    "deep.json": "nested more than 64 deep",
    "bomb.csv.gz": "unpacks to more than 500 times its size",
    "bomb.xlsx": "unpacks to more than 1,000 MB",
    "far.xlsx": "spans more than 50,000,000 cells",
}


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    (folder / "wide.csv").write_text((",".join(f"c{n}" for n in range(100_000)) + "\n") * 2)
    (folder / "wide.jsonl").write_text("".join(f'{{"key{n}": 1}}\n' for n in range(20_000)))
    with (folder / "long.csv").open("wb") as file:
        file.write(b"a,b\n1," + b"x" * 3_000_000)
        file.truncate(4 << 30)
    (folder / "deep.jsonl").write_text('{"a": 1}\n' + '{"a":' * 200_000 + "1" + "}" * 200_000 + "\n")
    (folder / "deep.json").write_text("[" * 1_000_000)
    (folder / "bomb.csv.gz").write_bytes(gzip.compress(b"0" * 10_000_000) * 12)
    with zipfile.ZipFile(folder / "bomb.xlsx", "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "")
        archive.filelist[0].file_size = 2_000_000_000
    with xlsxwriter.Workbook(folder / "far.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", "id")
        sheet.write("XFD1048576", 1)
    command = [sys.executable, "-c", READ_UNDER_CAPS, *(folder / name for name in CAUSES)]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return dict(zip(CAUSES, map(json.loads, printed.splitlines()), strict=True))


@pytest.mark.parametrize("name", CAUSES)
def test_a_file_past_a_limit_is_refused(refusals, name):
    assert CAUSES[name] in refusals[name]


def test_a_line_and_a_nesting_at_their_limits_are_read(tmp_path):
    text = "x" * (limits.LINE_BYTES - 2)
    assert read_saved(tmp_path, f"n,text\n1,{text}\n").rows == [(1, text)]
    nested = '{"a":' * limits.JSON_DEPTH + '"[[{{"' + "}" * limits.JSON_DEPTH
    assert read_saved(tmp_path, nested, "file.jsonl").rows == [("[[{{",)]
