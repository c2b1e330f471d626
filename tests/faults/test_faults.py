"""After each fault the stores are whole, and the next run reaches the result of an undisturbed one."""

import multiprocessing
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from uuid import uuid4

import duckdb
import pandas as pd
import pytest

from liftmart_marts.pipeline import Request, run_project
from liftmart_marts.plan import plan_project
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.project import Project
from tests.pipeline.test_column_targets import CONFIG, customers
from tests.projects import build, command, rows, write_project

ORDERS = (
    '[sources.orders]\nrole = "events"\npath = "orders_*.csv"\ncustomer = "Id"\ntime = "Day"\nkey = "No"\n'
)
RESULT = [
    "select * exclude (_load_id) from core.fct_orders order by all",
    "from marts.customer_360 order by all",
    "from marts.scores order by all",
    "select source, file, status, rows_read from meta.loads order by all",
    "select campaign, customer_id, arm from marts.campaign_members order by all",
]


def orders(month):
    days = pd.date_range(f"2025-{month}-01", periods=28).repeat(20)
    numbers = range(month * 500, month * 500 + len(days))
    return pd.DataFrame({"Id": [f"c{n % 600}" for n in numbers], "Day": days, "No": numbers, "Total": month})


def result(folder):
    return [rows(folder, query) for query in RESULT]


def assignments(folder):
    with duckdb.connect(folder / ".liftmart" / "store.duckdb", read_only=True) as store:
        return store.execute("from history.assignments order by all").fetchall()


class Story:
    """A published project with a campaign, where new files wait for the next run."""

    def __init__(self, home):
        self.start = write_project(
            home / "start", CONFIG + ORDERS, {"crm.csv": customers(), "orders_1.csv": orders(1)}
        )
        build(self.start)
        created = command(
            "campaign", "create", "spring", "--target", "churn", "--size", 100, "-p", self.start
        )
        assert created.returncode == 0, created.stderr
        build(self.start)
        self.before, self.assignments = result(self.start), assignments(self.start)
        write_project(self.start, CONFIG + ORDERS, {"crm.csv": customers(700), "orders_2.csv": orders(2)})
        undisturbed = self.copy_to(home / "undisturbed")
        build(undisturbed)
        self.after = result(undisturbed)
        assert self.before != self.after
        assert len(self.assignments) == 100

    def copy_to(self, folder):
        return shutil.copytree(self.start, folder, dirs_exist_ok=True)

    def assert_recovers(self, folder):
        build(folder)
        assert result(folder) == self.after
        assert assignments(folder) == self.assignments


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    return Story(tmp_path_factory.mktemp("story"))


def run_until_killed(folder, table, delay):
    def say(message):
        if message == f"Building {table}":
            threading.Timer(delay, os.kill, [os.getpid(), signal.SIGKILL]).start()

    project = Project.load(folder)
    list(run_project(project, plan_project(project), Request(), uuid4().hex, say))
    threading.Event().wait()


@pytest.mark.parametrize(
    "tables",
    [
        ["raw.crm", "raw.orders", "raw.orders", "core.fct_orders", "marts.scores"],
        ["core.volume_orders", "models.churn", "published.warehouse", "published.warehouse"],
    ],
)
def test_kill_9_at_random_points(story, tmp_path, tables):
    folder, chance = story.copy_to(tmp_path), random.Random(len(tables))
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload([__name__, "liftmart_analytics.models"])
    for table in tables:
        victim = processes.Process(target=run_until_killed, args=(folder, table, chance.uniform(0, 0.03)))
        victim.start()
        victim.join(300)
        victim.kill()
        assert victim.exitcode == -signal.SIGKILL
        assert result(folder) in (story.before, story.after)
    story.assert_recovers(folder)
    assert ("interrupted",) in rows(folder, "select status from meta.runs")


@contextmanager
def running(folder, until):
    line = [sys.executable, "-m", "liftmart", "run", "-p", folder]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        assert any(until in said for said in process.stderr)
        yield process


def test_ctrl_c(story, tmp_path):
    folder = story.copy_to(tmp_path)
    with running(folder, until="Building core.fct_orders") as process:
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    assert (process.returncode, "Traceback" in said) == (1, False), said
    assert result(folder) == story.before
    story.assert_recovers(folder)


def test_two_runs_at_once_while_a_reader_queries_in_a_loop(story, tmp_path):
    folder, seen, said = story.copy_to(tmp_path), set(), []
    agreeing = "select (select count(*) from core.fct_orders), (select count(*) from marts.scores)"
    project = Project.load(folder)
    second = threading.Thread(
        target=lambda: list(run_project(project, plan_project(project), Request(), uuid4().hex, said.append))
    )
    with running(folder, until="Building raw.crm") as first:
        second.start()
        while second.is_alive():
            seen.update(rows(folder, agreeing))
            second.join(0.1)
        first.communicate()
    assert first.returncode == 0
    assert "Waiting" in said[0]
    assert seen == {(560, 600), (1060, 700)}
    assert result(folder) == story.after


@pytest.fixture
def small_disk(tmp_path):
    mounted = subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", tmp_path], capture_output=True, check=False
    )
    if mounted.returncode:
        pytest.skip("needs the right to mount a small file system")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_full_disk(story, small_disk):
    folder, ballast = story.copy_to(small_disk / "project"), small_disk / "ballast"

    def leave_free(size):
        ballast.unlink(missing_ok=True)
        with ballast.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(small_disk).free - size)

    leave_free(0)
    done = command("run", "-p", folder)
    assert (done.returncode, "disk is full" in done.stderr, "Traceback" in done.stderr) == (1, True, False), (
        done.stderr
    )
    for size in (20_000, 300_000, (folder / "warehouse.duckdb").stat().st_size // 2):
        leave_free(size)
        with pytest.raises(ProjectError, match="disk is full"):
            build(folder)
        assert result(folder) == story.before
    ballast.unlink()
    story.assert_recovers(folder)


def test_a_stray_log_beside_the_published_file(story, tmp_path):
    folder = story.copy_to(tmp_path)
    (folder / "warehouse.duckdb").chmod(0o644)
    script = "import duckdb, os\ndb = duckdb.connect('warehouse.duckdb')\n"
    script += "db.execute('delete from marts.scores')\nos._exit(0)"
    subprocess.run([sys.executable, "-c", script], cwd=folder, check=True)
    assert (folder / "warehouse.duckdb.wal").exists()
    story.assert_recovers(folder)


def test_a_store_of_a_newer_format_is_refused_untouched(story, tmp_path):
    folder = story.copy_to(tmp_path)
    (folder / ".liftmart" / "format").write_text("2\n")

    def contents():
        return {
            path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "lock"
        }

    untouched = contents()
    done = command("run", "--full-refresh", "-p", folder)
    assert (done.returncode, "format version 2" in done.stderr) == (1, True)
    assert contents() == untouched


def test_a_model_that_others_could_have_written_is_not_loaded(story, tmp_path):
    folder = story.copy_to(tmp_path)
    next(folder.glob(".liftmart/models/churn/*.fitted")).chmod(0o666)
    for _ in range(2):
        with pytest.raises(ProjectError, match="can be written by, another user"):
            build(folder, may_retrain=False)
