"""A real PostgreSQL server on loopback. Import the `postgres_url` fixture into a test module to use it."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

PASSWORD = "not-a-real-secret"


def _programs():
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = installed[-1] if installed else shutil.which("initdb")
    if not found:
        pytest.skip("needs a PostgreSQL server; install Debian's postgresql package")
    return Path(found).resolve().parent


@pytest.fixture(scope="module")
def postgres_url():
    """The URL, with its password, of a server that lasts for one test module."""
    programs = _programs()
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="liftmart-postgres-") as home:
        Path(home, "password").write_text(PASSWORD)
        if user:
            shutil.chown(home, user)
            shutil.chown(Path(home, "password"), user)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=home, user=user, check=True, stdout=subprocess.DEVNULL)

        run(
            "initdb",
            "--no-sync",
            "--no-locale",
            "-E",
            "UTF8",
            "-U",
            "tester",
            "-A",
            "password",
            "--pwfile=password",
        )
        settings = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off"
        run("pg_ctl", "start", "--wait", "--log=log", "-o", settings)
        try:
            yield f"postgresql+psycopg://tester:{PASSWORD}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")
