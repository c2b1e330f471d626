"""Running Dagster's web server and daemon for a project, and stopping all that they start."""

import errno
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from liftmart.orchestration import location
from liftmart.orchestration.definitions import definitions
from liftmart.orchestration.instance import open_instance
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.layout import Layout

HOST = "127.0.0.1"
_GRACE_SECONDS = 10
_WORKSPACE = f"""\
load_from:
  - python_module:
      module_name: {location.__name__}
      location_name: {location.NAME}
"""

Process = subprocess.Popen[bytes]


def serve(layout: Layout, port: int, on_ready: Callable[[str], None]) -> None:
    """Returns after Ctrl-C, or a signal to end."""
    _claim(port)
    # A wrong setting is better told here than inside the UI.
    definitions(layout.root)
    # The two processes would otherwise race to create the same tables.
    open_instance(layout).dispose()
    workspace = layout.dagster / "workspace.yaml"
    workspace.write_text(_WORKSPACE)
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    commands = {
        "webserver": ["dagster_webserver", "--host", HOST, "--port", str(port)],
        "daemon": ["dagster._daemon", "run"],
    }
    with suppress(KeyboardInterrupt), _started(layout, commands, workspace) as processes:
        is_ready = False
        while True:
            for name, process in processes.items():
                if process.poll() is not None:
                    raise ProjectError(f"Dagster's {name} stopped. Its log is {layout.dagster / name}.log.")
            if not is_ready and (is_ready := _is_listening(port)):
                on_ready(f"http://{HOST}:{port}")
            time.sleep(0.2)


@contextmanager
def _started(layout: Layout, commands: dict[str, list[str]], workspace: Path) -> Iterator[dict[str, Process]]:
    environment = os.environ | {
        "DAGSTER_HOME": str(layout.dagster),
        location.PROJECT_VARIABLE: str(layout.root),
    }
    processes: dict[str, Process] = {}
    with ExitStack() as stack:
        stack.callback(_stop, processes)
        for name, command in commands.items():
            processes[name] = subprocess.Popen(
                [sys.executable, "-m", *command, "--workspace", workspace],
                stdin=subprocess.DEVNULL,
                stdout=stack.enter_context((layout.dagster / f"{name}.log").open("wb")),
                stderr=subprocess.STDOUT,
                cwd=layout.dagster,
                env=environment,
                umask=0o077,
                # Its code servers and runs join its group, so one signal reaches them all.
                process_group=0,
            )
        yield processes


def _stop(processes: dict[str, Process]) -> None:
    try:
        _signal_groups(processes, signal.SIGINT)
        deadline = time.monotonic() + _GRACE_SECONDS
        while time.monotonic() < deadline and any(process.poll() is None for process in processes.values()):
            time.sleep(0.1)
    finally:
        _signal_groups(processes, signal.SIGKILL)


def _signal_groups(processes: dict[str, Process], number: int) -> None:
    for process in processes.values():
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, number)


def _claim(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        cause = "is taken" if error.errno == errno.EADDRINUSE else "cannot be opened"
        raise ProjectError(f"Port {port} {cause}. Choose another with --port {port + 1}.") from None


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
