"""The commands, queries and configuration in docs/questions.md and docs/cubes.md, run on a small demo."""

import json
import re
import shlex
from pathlib import Path

import pytest
import tomlkit
from click.testing import CliRunner

from liftmart.cli import main
from liftmart.demo import simulate
from tests.projects import build

DOCS = Path(__file__).parents[2] / "docs"
QUESTIONS = dict(
    section.split("\n", 1) for section in (DOCS / "questions.md").read_text().split("\n### ")[1:]
)
CUBES = (DOCS / "cubes.md").read_text()


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("questions") / "telecom"
    simulate(folder, 1000, 18, 0, lambda _: None)
    config = tomlkit.parse((folder / "liftmart.toml").read_text()).unwrap()
    config["targets"] = {"churn": config["targets"]["churn"] | {"models": ["logistic"]}}
    config |= tomlkit.parse(blocks(CUBES, "toml")[0]).unwrap()
    (folder / "liftmart.toml").write_text(tomlkit.dumps(config))
    tables = re.findall(
        r"\b(?:core|marts|evaluation|profile)\.\w+", "".join(blocks("".join(QUESTIONS.values()), "sql"))
    )
    build(folder, "meta.cubes", *tables)
    return folder


def ask(folder, *words):
    result = CliRunner().invoke(main, [*words, "-p", str(folder), "--format", "json"])
    assert result.exit_code == 0, result.output
    assert "has no member" not in result.stderr
    found = [list(row.values()) for row in json.loads(result.stdout)]
    assert found
    return found


def commands(folder, text):
    lines = "".join(blocks(text, "console")).splitlines()
    return [ask(folder, *shlex.split(line, comments=True)[1:]) for line in lines]


@pytest.mark.parametrize("question", QUESTIONS)
def test_each_question_has_an_answer_and_its_cube_and_query_agree(demo, question):
    by_cube = commands(demo, QUESTIONS[question])
    by_query = [ask(demo, "sql", query) for query in blocks(QUESTIONS[question], "sql")]
    assert by_cube or by_query
    for cube_rows, query_rows in zip(by_cube, by_query, strict=False):
        for ours, theirs in zip(cube_rows, query_rows, strict=True):
            assert ours[: len(theirs)] == pytest.approx(theirs)


def test_the_examples_of_the_cubes_page(demo):
    assert len(commands(demo, CUBES)) == 3
    shares = dict(ask(demo, "cube", "sales", "--measure", "device_share", "--by", "category"))
    assert shares["Device"] == 1
    assert len(ask(demo, "cube", "sales", "--measure", "price", "per_customer", "--by", "weekday")) == 7
