import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import dagster as dg
import pytest

import liftmart
from liftmart.orchestration.instance import open_instance
from liftmart_marts.plan import plan_project
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.layout import Layout
from liftmart_warehouse.project import Project
from tests.pipeline.test_column_targets import CONFIG, customers
from tests.projects import command, rows, write_project

PLANTED = "Quillfeather"


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    table = customers().assign(Name=lambda table: PLANTED + table.Id)
    text = table.to_csv(index=False) + f"c999,1,tin,No,{PLANTED},one,field,too,many\n"
    config = CONFIG.replace('customer = "Id"', 'customer = "Id"\npersonal = "Name"')
    folder = write_project(tmp_path_factory.mktemp("commands"), config, {"crm.csv": text})
    return folder, command("run", "-p", folder)


def test_a_run_ends_with_the_champion_its_deciles_and_the_outputs(first_run):
    folder, done = first_run
    assert done.returncode == 0, done.stderr
    [(auc,)] = rows(folder, "select auc from evaluation.summary where is_champion")
    for expected in (f"AUC {auc:.3f}", "cum_lift", "1 rejected row", str(folder / "warehouse.duckdb")):
        assert expected in done.stdout
    assert rows(folder, "select rows_read, rows_loaded, rows_rejected from meta.loads") == [(601, 600, 1)]
    assert rows(folder, "select file, line from meta.rejects") == [("crm.csv", 602)]


def test_dagster_holds_that_run_with_every_table_as_an_asset(first_run):
    folder, _ = first_run
    with open_instance(Layout.at(folder)) as instance:
        [run] = instance.get_runs()
        assert (run.is_success, [(run.run_id,)]) == (True, rows(folder, "select run_id from meta.warehouse"))
        published = rows(folder, "select table_schema, table_name from information_schema.tables")
        assert set(published) <= {tuple(key.path) for key in instance.get_asset_keys()}
        event = instance.get_latest_materialization_event(dg.AssetKey(["marts", "customer_360"]))
        metadata = event.asset_materialization.metadata
        assert metadata["dagster/row_count"].value == 600
        assert "calls" in [column.name for column in metadata["dagster/column_schema"].schema.columns]


def test_personal_values_stay_in_the_private_store(first_run):
    folder, done = first_run
    assert PLANTED not in done.stdout + done.stderr
    shared = [folder / "warehouse.duckdb", *folder.glob("reports/*"), *folder.glob(".liftmart/dagster/**/*")]
    assert not [path for path in shared if path.is_file() and PLANTED.encode() in path.read_bytes()]
    for schema, name in rows(folder, "select table_schema, table_name from information_schema.tables"):
        assert PLANTED not in str(rows(folder, f"from {schema}.{name}"))


def test_private_files_are_their_owner_s_alone_and_the_warehouse_is_read_only(first_run):
    folder, _ = first_run
    private = [folder / ".liftmart", *(folder / ".liftmart").rglob("*")]
    assert not [path for path in private if path.stat().st_mode & 0o077]
    assert (folder / "warehouse.duckdb").stat().st_mode & 0o777 == 0o444


def test_a_run_with_nothing_new_does_nothing(first_run):
    folder, done = first_run
    published = (folder / "warehouse.duckdb").stat().st_mtime_ns
    again = command("run", "-p", folder)
    assert (again.stdout, again.stderr) == (done.stdout, "Nothing is new since the last run.\n")
    assert (folder / "warehouse.duckdb").stat().st_mtime_ns == published


def test_sql_prints_each_format_and_keeps_text_as_text(first_run):
    folder, _ = first_run
    query = "select count(*) as n, '=1+1' as text, -2.5 as amount from marts.scores"
    assert json.loads(command("sql", query, "-p", folder, "--format", "json").stdout) == [
        {"n": 600, "text": "=1+1", "amount": -2.5}
    ]
    assert command("sql", query, "-p", folder, "--format", "csv").stdout == "n,text,amount\n600,'=1+1,-2.5\n"
    assert "\x1b" not in command("sql", "select chr(27) || '[2J'", "-p", folder).stdout


def test_show_tables_lists_those_of_every_schema(first_run):
    listed = command("sql", "SHOW TABLES;", "-p", first_run[0]).stdout.split()
    assert {"core.dim_customer", "marts.scores"} <= set(listed)


def test_a_file_in_place_of_the_project_s_folder_is_explained(first_run):
    with pytest.raises(liftmart.ProjectError, match="is a file"):
        liftmart.connect(first_run[0] / "warehouse.duckdb")
    assert "Name a project folder and then your files" in command("init", "customers.csv").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sql", "from marts.scoers"], "scores"),
        (["sql", "delete from marts.scores"], "read-only"),
        (["run", "--select", "marts.scoers"], 'The closest is "marts.scores"'),
    ],
)
def test_a_mistake_gives_one_message_and_no_traceback(first_run, arguments, message):
    done = command(*arguments, "-p", first_run[0])
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_a_failed_run_says_why_and_calls_the_webhook_without_its_rows(tmp_path):
    received = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        config = CONFIG + f'[schedule]\nwebhook = "http://127.0.0.1:{server.server_port}/hook"'
        write_project(tmp_path, config, {"crm.csv": "Id,Left\ntwice,yes\ntwice,no\n"})
        done = command("run", "-p", tmp_path)
    assert (done.returncode, "Traceback" in done.stderr, "twice" in done.stderr) == (1, False, True)
    [body] = received
    assert "repeated_rows_agree" in body["text"]
    assert "= twice" not in str(body)


def test_definitions_load_as_a_code_location_with_their_schedules_on(tmp_path):
    times = '[schedule]\nrefresh = "0 6 * * *"\nretrain = "0 3 1 * *"\ntimezone = "Europe/Paris"'
    definitions = liftmart.definitions(write_project(tmp_path, CONFIG + times))
    dg.Definitions.validate_loadable(definitions)
    refresh = definitions.resolve_schedule_def("refresh_schedule")
    assert (refresh.execution_timezone, refresh.default_status.value) == ("Europe/Paris", "RUNNING")
    assert definitions.resolve_job_def("refresh").run_config["ops"]["liftmart"]["config"]["retrain"] is False
    with pytest.raises(ProjectError, match=r"schedule\.refresh"):
        liftmart.definitions(write_project(tmp_path, CONFIG + '[schedule]\nrefresh = "daily at six"'))


def test_data_flows_one_way(tmp_path):
    from liftmart.demo import simulate

    simulate(tmp_path, 100, 12, 0)
    plan = plan_project(Project.load(tmp_path))
    layers = ["raw", "staging", "core"]
    for table in plan:
        if table.schema in layers:
            allowed = layers[: layers.index(table.schema) + 1]
            assert {name.partition(".")[0] for name in table.reads} <= set(allowed), table.name
    features = plan.with_upstream(name for name in plan.tables if name.startswith("marts.candidates_"))
    assert not [name for name in features if name.startswith(("marts.labels_", "models.", "evaluation."))]


def test_importing_liftmart_and_its_help_load_no_heavy_library():
    script = (
        "import sys, liftmart.cli\n"
        "liftmart.cli.main(['--help'], standalone_mode=False)\n"
        "heavy = {'dagster', 'duckdb', 'numpy', 'pandas', 'pydantic', 'sklearn', 'sqlalchemy', 'sqlglot'}\n"
        "sys.exit(sorted(heavy & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
