"""The default demo through the real command, cut down to its churn target and one model."""

import duckdb
from click.testing import CliRunner

from liftmart.cli import main
from liftmart.demo import simulate


def test_churn_can_be_predicted_well_but_not_perfectly(tmp_path):
    simulate(tmp_path)
    config = tmp_path / "liftmart.toml"
    churn_only = config.read_text().partition("[targets.churn.economics]")[0]
    config.write_text(f'{churn_only}models = ["boosting"]\n')
    result = CliRunner().invoke(main, ["run", "-p", str(tmp_path), "--select", "evaluation.summary"])
    assert result.exit_code == 0, result.output
    assert "simulated" in result.output.lower()
    with duckdb.connect(tmp_path / "warehouse.duckdb", read_only=True) as db:
        [(scheme, auc)] = db.sql("select scheme, auc from evaluation.summary where is_champion").fetchall()
    assert scheme == "backtest"
    assert 0.72 < auc < 0.88
