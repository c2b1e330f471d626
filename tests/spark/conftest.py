"""A real standalone Spark master with two workers, all on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

HOST = "127.0.0.1"


def free_port():
    with socket.create_server((HOST, 0)) as probe:
        return probe.getsockname()[1]


class Cluster:
    def __init__(self):
        self.port, self.status_port = free_port(), free_port()
        self.url = f"spark://{HOST}:{self.port}"

    def status(self):
        with suppress(OSError):
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            return json.load(direct.open(f"http://{HOST}:{self.status_port}/json/", timeout=30))
        return {}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    pyspark = pytest.importorskip("pyspark", reason="needs the spark extra: make test UV_FLAGS=--extra=spark")
    if not shutil.which("java"):
        pytest.skip("needs Java 17 or later")
    home, work, cluster = Path(pyspark.__file__).parent, tmp_path_factory.mktemp("spark"), Cluster()
    # Short-lived JVMs start much sooner without the optimising compiler.
    quick = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    (work / "spark-defaults.conf").write_text(
        f"spark.driver.host {HOST}\nspark.executor.memory 512m\nspark.sql.shuffle.partitions 2\n"
    )
    settings = {
        "SPARK_HOME": str(home),
        "SPARK_CONF_DIR": str(work),
        "SPARK_LOCAL_IP": HOST,
        "SPARK_LOCAL_DIRS": str(work),
        "PYSPARK_PYTHON": sys.executable,
        "JAVA_TOOL_OPTIONS": quick,
    }
    daemons = [["master.Master", "--port", cluster.port, "--webui-port", cluster.status_port]]
    daemons += [
        ["worker.Worker", cluster.url, "-c", 1, "-m", "600m", "-d", work / name, "--webui-port", 0]
        for name in "ab"
    ]
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        for name, value in settings.items():
            patch.setenv(name, value)
        log = stack.enter_context((work / "daemons.log").open("w"))
        for name, *options in daemons:
            line = [home / "bin" / "spark-class", f"org.apache.spark.deploy.{name}", "--host", HOST, *options]
            daemon = subprocess.Popen(list(map(str, line)), stdout=log, stderr=log, process_group=0)
            stack.callback(daemon.wait)
            stack.callback(os.killpg, daemon.pid, 9)
        deadline = time.monotonic() + 300
        while cluster.status().get("aliveworkers") != 2:
            assert time.monotonic() < deadline, (work / "daemons.log").read_text()
            time.sleep(0.5)
        yield cluster


@pytest.fixture
def connect_url(cluster, tmp_path):
    """A Spark Connect server with an engine of its own. The cluster's settings are in the environment."""
    port, log = free_port(), tmp_path / "connect.log"
    line = [
        Path(os.environ["SPARK_HOME"], "bin", "spark-submit"),
        *("--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "--master", "local[1]"),
        *("--conf", f"spark.connect.grpc.binding.address={HOST}"),
        *("--conf", f"spark.connect.grpc.binding.port={port}"),
        *("--conf", "spark.ui.enabled=false"),
    ]
    with ExitStack() as stack:
        output = stack.enter_context(log.open("w"))
        server = subprocess.Popen(line, stdout=output, stderr=output, cwd=tmp_path, process_group=0)
        stack.callback(server.wait)
        stack.callback(os.killpg, server.pid, 9)
        deadline = time.monotonic() + 300
        while "Spark Connect server started" not in log.read_text():
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.5)
        yield f"sc://{HOST}:{port}"
