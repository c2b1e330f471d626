"""The product as users get it: installed outside the checkout, and read by an older DuckDB."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.pipeline.test_column_targets import CONFIG, customers
from tests.projects import write_project

ROOT = Path(__file__).parents[2]
UV = os.environ.get("UV") or shutil.which(
    "uv", path=f"{ROOT / '.tools' / 'bin'}{os.pathsep}{os.environ['PATH']}"
)

pytestmark = pytest.mark.skipif(not UV, reason="needs uv, which `make test` installs")


def run(*line, cwd):
    done = subprocess.run(line, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def environment(folder, *requirements):
    run(UV, "venv", "--no-project", "--python", sys.executable, folder, cwd=folder.parent)
    run(UV, "pip", "install", "--python", folder / "bin" / "python", *requirements, cwd=folder.parent)
    return folder / "bin"


def test_the_wheel_runs_the_main_job_and_duckdb_1_reads_its_warehouse(tmp_path):
    run(UV, "build", "--wheel", "--out-dir", tmp_path, cwd=ROOT)
    run(UV, "export", "--frozen", "--no-emit-project", "--no-hashes", "-o", tmp_path / "locked.txt", cwd=ROOT)
    installed = environment(
        tmp_path / "env", next(tmp_path.glob("*.whl")), "--constraint", tmp_path / "locked.txt"
    )
    project = write_project(tmp_path / "project", CONFIG, {"crm.csv": customers()})
    assert "the champion is logistic" in run(installed / "liftmart", "run", cwd=project)

    old = environment(tmp_path / "old", "duckdb==1.1.3")
    script = (
        "import duckdb\n"
        "db = duckdb.connect('warehouse.duckdb', read_only=True)\n"
        "for (name,) in db.sql('select table_name from meta.tables where is_published').fetchall():\n"
        "    db.sql(f'from {name}').fetchall()\n"
        "print(db.sql('select count(*) from marts.scores').fetchall())"
    )
    assert run(old / "python", "-c", script, cwd=project) == "[(600,)]\n"


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_it_installs_from_a_git_url(tmp_path):
    installed = environment(tmp_path / "env", "--no-deps", f"liftmart @ git+{ROOT.as_uri()}", "click")
    assert "campaign" in run(installed / "liftmart", "--help", cwd=tmp_path)
    assert list(tmp_path.glob("env/lib/*/site-packages/liftmart_sql/core/dim_customer.sql"))
