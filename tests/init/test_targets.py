"""The target, and its positive class."""

import os
import pty
import subprocess
import sys

import pandas as pd
import pytest

ROWS = range(60)


def customers(space, **columns):
    cycled = {name: [values[row % len(values)] for row in ROWS] for name, values in columns.items()}
    space.write("x.csv", {"customer_id": ROWS, **cycled})


def only_target(config):
    (target,) = config.targets.values()
    return target


@pytest.mark.parametrize(
    ("values", "positive"),
    [
        (["Yes", "no", "YES", "yes ", None], "yes"),
        (["true", "false"], "true"),
        ([0.0, 1.0], "1"),
        ([-1, 1], "1"),
    ],
)
def test_the_positive_class_is_inferred(space, values, positive):
    customers(space, churn=values)
    assert only_target(space.init()).positive.lower() == positive


def test_the_likeliest_outcome_is_chosen_and_said_to_be_a_guess(space):
    customers(space, response=[0, 1], churn_score=range(60), churn_reason=["a", "b"], is_churned=[0, 0, 1])
    assert only_target(space.init()).column == "is_churned"
    assert "Guessed" in space.output


def test_other_classes_need_positive(space):
    customers(space, status=["Stayed", "Gone", "Joined"])
    assert '"Gone", "Joined", "Stayed"' in space.refusal("--target", "status")
    assert 'never "Left"' in space.refusal("--target", "status", "--positive", "Left")
    assert only_target(space.init("--target", "Status", "--positive", "gone")).positive == "Gone"


def test_a_terminal_is_asked_for_the_positive_class(space):
    customers(space, churn=["Stayed", "Gone"])
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"Gone\n")
    command = [sys.executable, "-m", "liftmart", "init", space.project, space.data]
    subprocess.run(command, stdin=terminal, capture_output=True, check=True, timeout=120)
    os.close(keyboard)
    os.close(terminal)
    assert 'positive = "Gone"' in (space.project / "liftmart.toml").read_text()


def test_many_numbers_are_an_amount_and_a_few_are_classes(space):
    customers(space, spend=[row * 1.5 for row in ROWS], grade=[1, 2, 3])
    assert "--positive" in space.refusal("--target", "grade")
    assert only_target(space.init("--target", "spend")).positive is None


def test_with_no_outcome_there_is_no_target(space):
    customers(space, age=ROWS, smoker=["yes", "no"])
    assert space.init().targets == {}
    assert "--target" in space.output


@pytest.mark.parametrize(
    ("days", "periods"), [(380, ["3 months", "6 months"]), (130, ["1 month", "2 months"])]
)
def test_events_alone_get_a_lapse_that_their_history_can_test(space, days, periods):
    rows = range(days)
    dates = pd.date_range("2024-01-01", periods=days)
    space.write("x.csv", {"client": [n % 30 for n in rows], "at": dates, "cancelled": [n % 2 for n in rows]})
    target = only_target(space.init())
    assert [target.kind, str(target.horizon), str(target.active_within)] == ["inactivity", *periods]


def test_excluded_columns_are_written_as_the_file_spells_them(space):
    customers(space, churn=[0, 1], CallLength=ROWS)
    assert only_target(space.init("--exclude", "call length")).exclude == ("CallLength",)


@pytest.mark.parametrize("option", ["--id", "--target", "--exclude"])
def test_a_misspelt_column_suggests_the_nearest(space, option):
    customers(space, churn=[0, 1])
    assert 'The closest is "churn"' in space.refusal(option, "chrun")


def test_a_target_with_one_class_is_refused(space):
    customers(space, churn=["No"])
    assert 'only "No"' in space.refusal("--target", "churn")
