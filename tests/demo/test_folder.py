"""`liftmart demo` replaces its own files and nobody else's."""

import pytest
from click.testing import CliRunner

from liftmart.cli import main
from liftmart.demo import simulate


def demo(folder, *options):
    size = ["--customers", "100", "--months", "6"]
    return CliRunner().invoke(main, ["demo", str(folder), "--no-run", *size, *options])


def contents(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()
    }


def write(path, text="mine"):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)


def test_the_same_demo_again_touches_nothing_and_keeps_edits(tmp_path):
    assert demo(tmp_path).output.startswith("Wrote a simulated")
    write(tmp_path / "liftmart.toml", "# edited")
    before = contents(tmp_path)
    assert "already holds" in demo(tmp_path).output
    assert contents(tmp_path) == before


def test_another_demo_replaces_the_earlier_one_and_its_load_history(tmp_path):
    demo(tmp_path, "--months", "8")
    for name in (".liftmart/store.duckdb", "warehouse.duckdb", "reports/index.html"):
        write(tmp_path / name)
    assert demo(tmp_path, "--seed", "1").exit_code == 0
    assert {path.name for path in tmp_path.iterdir()} == {".liftmart-demo.json", "liftmart.toml", "raw"}
    assert len(list((tmp_path / "raw/crm").iterdir())) == 6


@pytest.mark.parametrize("name", ["notes.txt", "liftmart.toml", "raw/mine.csv", "warehouse.duckdb"])
def test_a_folder_that_is_not_a_demo_is_left_alone(tmp_path, name):
    write(tmp_path / name)
    before = contents(tmp_path)
    result = demo(tmp_path)
    assert result.exit_code == 1
    assert name.split("/")[0] in result.output
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "name", ["sql/mine.sql", "liftmart.toml", "raw/mine.csv", "raw/products.csv", "reports/mine.html"]
)
def test_a_demo_that_holds_the_users_work_is_not_replaced(tmp_path, name):
    demo(tmp_path)
    write(tmp_path / name)
    before = contents(tmp_path)
    result = demo(tmp_path, "--seed", "1")
    assert result.exit_code == 1
    assert name.split("/")[0] in result.output
    assert contents(tmp_path) == before


def test_an_interrupted_or_damaged_demo_is_written_again(tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        simulate(tmp_path, 100, 6, 0, interrupt)
    assert simulate(tmp_path, 100, 6, 0)
    extract = tmp_path / "raw/crm/2026-11.csv"
    whole = extract.read_text()
    assert len(whole.splitlines()) == 101
    extract.unlink()
    assert simulate(tmp_path, 100, 6, 0)
    assert extract.read_text() == whole
