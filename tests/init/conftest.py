import pandas as pd
import pytest
from click.testing import CliRunner

from liftmart.cli import main
from liftmart_warehouse.config import read_config


class Workspace:
    """Data files in one folder, and `liftmart init` aimed at a project beside it."""

    def __init__(self, root):
        self.data, self.project = root / "data", root / "project"
        self.output = ""

    def write(self, name, columns):
        path = self.data / name
        path.parent.mkdir(parents=True, exist_ok=True)
        pd.DataFrame(columns).to_csv(path, index=False)
        return path

    def invoke(self, *arguments):
        result = CliRunner().invoke(
            main, ["init", str(self.project), *map(str, arguments)], catch_exceptions=False
        )
        self.output = result.output
        return result.exit_code

    def init(self, *options):
        assert self.invoke(self.data, *options) == 0, self.output
        return read_config(self.project / "liftmart.toml")

    def refusal(self, *options):
        assert self.invoke(self.data, *options) == 1
        assert not self.project.exists()
        return self.output


@pytest.fixture
def space(tmp_path):
    return Workspace(tmp_path)
