"""The real web server and daemon, and the UI in a real browser."""

import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import dagster as dg

from liftmart.orchestration.instance import open_instance
from liftmart_warehouse.layout import Layout
from tests.browser import browser, tab  # noqa: F401
from tests.projects import command, rows, write_project

CONFIG = '[sources.crm]\nrole = "customers"\norigin = "front_office"\npath = "crm*.csv"\ncustomer = "Id"\n'
FILES = {"crm_1.csv": "Id,Plan\na,gold\nb,tin\n"}
PATIENCE_SECONDS = 180


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.5)
    return found


def successes(folder, tag=None):
    with open_instance(Layout.at(folder)) as instance:
        runs = instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.SUCCESS]))
    return [run for run in runs if tag is None or tag in run.tags]


def processes_of(folder):
    listed = subprocess.run(["ps", "-ewwo", "args"], capture_output=True, text=True, check=True).stdout
    return [line for line in listed.splitlines() if str(folder) in line]


@contextmanager
def ui(folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    line = [sys.executable, "-m", "liftmart", "ui", "-p", folder, "--port", str(port)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
            assert len(processes_of(folder)) >= 3
        finally:
            server.send_signal(signal.SIGINT)
        assert server.wait(timeout=PATIENCE_SECONDS) == 0
    wait_for(lambda: not processes_of(folder))


def test_a_taken_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = command("ui", "-p", write_project(tmp_path, CONFIG, FILES), "--port", port)
    assert done.returncode == 1
    assert f"Port {port} is taken" in done.stderr


def test_the_ui_explains_a_command_s_failure_runs_it_again_and_launches_another(tmp_path, tab):  # noqa: F811
    page = tab.page
    check = {"sql/checks/no_tin.sql": "select customer_id from marts.customer_360 where plan = 'tin'"}
    assert command("run", "-p", write_project(tmp_path, CONFIG, FILES | check)).returncode == 1
    with open_instance(Layout.at(tmp_path)) as instance:
        [failed] = instance.get_runs()
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    with ui(tmp_path) as address:
        page.goto(f"{address}/assets/marts/customer_360?view=checks")
        page.get_by_text("no_tin").first.click()
        page.get_by_text("customer_id = b", exact=True).wait_for()
        page.get_by_text("blocking", exact=True).wait_for()

        write_project(tmp_path, CONFIG, {"crm_1.csv": "Id,Plan\na,gold\nb,lead\n"})
        page.goto(f"{address}/runs")
        page.get_by_text(failed.run_id[:8]).first.click()
        page.get_by_role("button", name="Re-execute").locator("xpath=following::button[1]").click()
        page.get_by_role("menuitem", name="From failure").click()
        [again] = wait_for(lambda: successes(tmp_path))
        assert again.parent_run_id == failed.run_id

        write_project(tmp_path, CONFIG, {"crm_2.csv": "Id,Plan\nc,lead\n"})
        page.goto(f"{address}/locations/liftmart/jobs/refresh")
        for layer in ("sources", "staging"):
            page.get_by_text(layer, exact=True).filter(visible=True).first.wait_for()
        page.get_by_role("button", name="Materialize all").click()
        newest = wait_for(lambda: successes(tmp_path)[:-1])[0]
        page.goto(f"{address}/runs/{newest.run_id}")
        page.get_by_text("Success", exact=True).first.wait_for()
    assert rows(tmp_path, "select count(*) from marts.customer_360") == [(3,)]


def test_the_daemon_fires_the_schedule_and_the_sensor(tmp_path):
    config = CONFIG + '[schedule]\nrefresh = "* * * * *"\nsettle_seconds = 1\n'
    with ui(write_project(tmp_path, config, FILES)):
        wait_for(lambda: successes(tmp_path, "dagster/schedule_name"))
        earlier = len(successes(tmp_path, "dagster/sensor_name"))
        write_project(tmp_path, config, {"crm_2.csv": "Id,Plan\nc,tin\n"})
        wait_for(lambda: len(successes(tmp_path, "dagster/sensor_name")) > earlier)
    assert rows(tmp_path, "select count(*) from marts.customer_360") == [(3,)]
