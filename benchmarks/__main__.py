"""Run every comparison, or those named: `python -m benchmarks [NAME...]`. Each gets a process of its own."""

import os
import platform
import subprocess
import sys

NAMES = (
    *("loading", "features", "cubes", "profiling", "evaluation"),
    *("models", "gp_lift", "gp_speed", "uplift", "shapes", "engines", "whole_job", "scale"),
)

print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
failed = []
for name in sys.argv[1:] or NAMES:
    print(f"## {name}\n", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
