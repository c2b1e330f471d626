import shutil

import pytest

from tests.campaigns.company import succeed, write_company
from tests.projects import build


@pytest.fixture(scope="session")
def drawn(tmp_path_factory):
    """The company, scored, with one campaign of 600. Tests must leave it as it is."""
    folder = write_company(tmp_path_factory.mktemp("company"))
    build(folder)
    succeed(
        folder,
        "campaign",
        "create",
        "winter",
        "--size",
        600,
        "--control",
        0.3,
        "--column",
        "Name",
        "--column",
        "Phone",
    )
    return folder


@pytest.fixture
def company(drawn, tmp_path):
    return shutil.copytree(drawn, tmp_path / "company")
