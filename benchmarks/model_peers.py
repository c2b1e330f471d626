"""The peers' withheld scores on each split. They take a quarter of an hour, so they are kept once made."""

import json
import tempfile
from pathlib import Path
from typing import Any

from benchmarks import datasets
from benchmarks.harness import WORK, peer_python, run_peer

PEERS = ("flaml", "logistic", "lightgbm", "catboost")
REQUIREMENTS = ["flaml[automl]", "lightgbm", "catboost", "pyarrow", "pandas<3"]


def peer_result(peer: str, name: str, seed: int) -> Any:
    """A peer's `scores` for the withheld rows, and the `seconds` and `cpu_seconds` of its fit."""
    kept = WORK / "model_peers" / f"{name}-{seed}-{peer}.json"
    if not kept.exists():
        split = datasets.split(name, seed)
        with tempfile.TemporaryDirectory() as folder:
            train, test = Path(folder, "train.parquet"), Path(folder, "test.parquet")
            split.train.assign(label=split.train_label).to_parquet(train)
            split.test.to_parquet(test)
            result = run_peer(peer_python("automl", REQUIREMENTS), "classifiers.py", peer, train, test)
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(json.dumps(result))
    return json.loads(kept.read_text())
