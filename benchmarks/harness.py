"""What every benchmark shares: the data folder, peers' environments, timing and printing."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("LIFTMART_DATA", ROOT.parent / "shared" / "data"))
WORK = ROOT / "benchmarks" / ".work"
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "RUNTIME__DLTHUB_TELEMETRY": "false",
    "YDATA_PROFILING_NO_ANALYTICS": "1",
}


def peer_python(name: str, requirements: Sequence[str]) -> Path:
    """The interpreter of a peer's own environment, created on first use."""
    home = WORK / "envs" / name
    python = home / "bin" / "python"
    installed = home / "requirements.txt"
    wanted = "\n".join(requirements)
    if not installed.exists() or installed.read_text() != wanted:
        uv = ROOT / ".tools" / "bin" / "uv"
        subprocess.run([uv, "venv", "--quiet", "--clear", "--no-project", home], check=True)
        install = [uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", python]
        subprocess.run([*install, *requirements], check=True)
        installed.write_text(wanted)
    return python


def run_peer(python: Path, script: str, *arguments: object) -> Any:
    """Run a script of benchmarks/peers/ and return the JSON on its last line of output."""
    command = [python, ROOT / "benchmarks" / "peers" / script, *map(str, arguments)]
    done = subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True, env=os.environ | NO_TELEMETRY
    )
    return json.loads(done.stdout.splitlines()[-1])


def best_seconds(contenders: Mapping[str, Callable[[], object]], rounds: int = 3) -> dict[str, float]:
    """The fastest of several turns each. Turns alternate, so that a busy spell slows every side."""
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(rounds):
        for name, call in contenders.items():
            started = time.perf_counter()
            call()
            best[name] = min(best[name], time.perf_counter() - started)
    return best


def print_table(rows: Sequence[Mapping[str, object]]) -> None:
    """Print results as Markdown, ready for docs/benchmarks.md."""
    lines = [list(rows[0]), ["---"] * len(rows[0])]
    lines += [
        [f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row.values()] for row in rows
    ]
    print("\n".join("| " + " | ".join(line) + " |" for line in lines) + "\n", flush=True)
