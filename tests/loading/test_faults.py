import subprocess
import sys

import pytest

from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.loading import arrivals
from tests.loading.shop import Shop

LOAD = """
import os, resource, signal, sys
from pathlib import Path
from liftmart_warehouse.loading import history
from tests.loading.shop import Shop

with Shop(Path(sys.argv[1])) as shop:
    if sys.argv[2] == "full disk":
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
    elif sys.argv[2] != "nothing":
        setattr(history, sys.argv[2], lambda *_: os.kill(os.getpid(), signal.SIGKILL))
    shop.load()
    assert not {"pandas", "pyarrow", "sqlalchemy"} & set(sys.modules)
"""


@pytest.mark.parametrize("fault", ["_record", "_insert", "expose", "full disk", "nothing"])
def test_a_load_that_dies_leaves_all_or_nothing_and_the_next_recovers(tmp_path, fault):
    with Shop(tmp_path) as shop:
        shop.save("01.csv", "a,2024-01-05,1")
        shop.load()
        shop.save("01.csv", "a,2024-01-05,2")
        shop.save("02.csv", "a,2024-02-05,3.5")
    done = subprocess.run([sys.executable, "-c", LOAD, tmp_path, fault], capture_output=True)
    assert (done.returncode == 0) == (fault == "nothing"), done.stderr
    with Shop(tmp_path) as shop:
        assert shop.values() in ([1], [2, 3.5])
        shop.load()
        assert shop.values() == [2, 3.5]
        assert len(list(shop.project.layout.raw.rglob("*.parquet"))) == 2


@pytest.mark.parametrize("more", ["a,2024-01-06,2\n", "a,2024-01"])
def test_a_file_that_changes_while_it_is_read_is_not_loaded(shop, monkeypatch, more):
    def hash_then_change(path):
        with path.open("a") as file:
            file.write(more)
        return "hash"

    shop.save("01.csv", "a,2024-01-05,1")
    monkeypatch.setattr(arrivals, "content_hash", hash_then_change)
    with pytest.raises(ProjectError, match="changed while it was being read"):
        shop.load()
    assert shop.query("from history.loads") == []
