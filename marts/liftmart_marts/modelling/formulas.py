"""LiftGP in the warehouse: its formula as tables, and as views that score customers without Python."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from liftmart_marts.modelling.evaluation import stacked_table
from liftmart_marts.modelling.training import has_liftgp, stored_model
from liftmart_marts.targets.candidates import members_of
from liftmart_warehouse.building import Build, Table
from liftmart_warehouse.building.tables import replace_relation
from liftmart_warehouse.config import Config, Target
from liftmart_warehouse.templates import render

if TYPE_CHECKING:
    import pandas as pd

_PARTS = {
    "variables": "One row per variable that LiftGP selected, with its importance.",
    "history": "One row per generation of LiftGP's evolution, with its best and mean lift.",
    "front": "LiftGP's best formula at each size, with its lift on rows that evolution did not see.",
}


@dataclass(kw_only=True)
class FormulaView(Table):
    """Its SQL is not known until the model is fitted."""

    target: Target
    is_synthetic: bool
    is_view: bool = True

    def recipe(self, build: Build) -> str:
        return self.description

    def make(self, build: Build, recipe: str, logic: str) -> None:
        trained = stored_model(build, self.target)
        columns = trained.attributes.to_sql() if self.is_synthetic else {"score": trained.liftgp.to_sql()}
        sql = render(
            "marts/formula_view.sql", target=self.target, columns=columns, is_current=not self.is_synthetic
        )
        replace_relation(build.db, self.name, sql, as_view=True)


def formula_tables(config: Config) -> Iterator[Table]:
    targets = [target for target in config.targets.values() if has_liftgp(target)]
    if not targets:
        return
    yield stacked_table(
        "evaluation.liftgp_formulas",
        "One row per LiftGP formula: the one that scores a target, and each synthetic attribute.",
        targets,
        _formulas,
    )
    for part, description in _PARTS.items():
        yield stacked_table(f"evaluation.liftgp_{part}", description, targets, partial(_part, part))
    for target in targets:
        reads = frozenset([f"models.{target.name}", f"marts.candidates_{target.name}"])
        yield FormulaView(
            name=f"marts.liftgp_scores_{target.name}",
            description=f"One row per current customer, scored for {target.name} by LiftGP's formula in SQL.",
            reads=reads,
            target=target,
            is_synthetic=False,
        )
        yield FormulaView(
            name=f"marts.synthetic_{target.name}",
            description=f"The attributes that LiftGP evolved for {target.name}. They have seen its labels.",
            reads=reads,
            target=target,
            is_synthetic=True,
            counted_from=members_of(target),
        )


def _part(part: str, build: Build, target: Target) -> "pd.DataFrame":
    return getattr(stored_model(build, target).liftgp, f"{part}_")


def _formulas(build: Build, target: Target) -> "pd.DataFrame":
    import pandas as pd

    trained = stored_model(build, target)
    scorer, expressions = trained.liftgp, trained.attributes.to_sql()
    rows = [("score", scorer.equation_, scorer.to_sql(), scorer.tree_svg())]
    rows += [
        (name, equation, expressions[name], None) for name, equation in trained.attributes.equations_.items()
    ]
    return pd.DataFrame(rows, columns=["formula", "equation", "sql", "tree_svg"])
