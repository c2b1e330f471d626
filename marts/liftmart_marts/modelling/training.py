"""A target's models as an asset: judged on held-out rows, then fitted on all."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from liftmart_analytics.errors import InputError
from liftmart_marts.features.cutoffs import timeline
from liftmart_marts.modelling.shelf import Shelf
from liftmart_marts.targets.labels import customer_attribute, is_binary
from liftmart_marts.targets.screen import read_sample, used_features
from liftmart_warehouse import VERSION
from liftmart_warehouse.building import Build, Note, Table, digest
from liftmart_warehouse.building.context import now
from liftmart_warehouse.config import Target
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.names import identifier

if TYPE_CHECKING:
    import pandas as pd

    from liftmart_analytics.models import Trained, TrainingSet

_NOT_FOR_TRAINING = {"description", "economics", "threshold", "depth", "horizon", "grace", "active_within"}


@dataclass(kw_only=True)
class Model(Table):
    target: Target
    is_relation: bool = False

    def recipe(self, build: Build) -> str:
        return repr((_settings(self.target), build.may_retrain))

    def is_present(self, build: Build) -> bool:
        return stored_card(build, self.target) is not None

    def make(self, build: Build, recipe: str, logic: str) -> str:
        target, features = self.target, used_features(build.catalog, self.target)
        card = stored_card(build, target)
        if card and (card["settings"] != _settings(target) or not set(card["features"]) <= set(features)):
            card = None
        if card and not build.may_retrain:
            build.notes.append(
                Note(f"{target.name}: scored by the model trained at {card['trained_at']} UTC.")
            )
            return str(card["model_id"])
        _check_history(build, target)
        if not features:
            raise ProjectError(
                f"{target.where}: no column is left to predict from. Load more columns, shorten exclude, or "
                "list a column that was left out as a leak or an id in include."
            )
        sample = read_sample(build, target, features, target.max_training_rows, _extras(build, target))
        fingerprint = _fingerprint(sample)
        model_id = digest(fingerprint, _settings(target))
        if not (card and card["model_id"] == model_id):
            data = _training_set(sample, features, target, is_binary(build.catalog, target))
            trained = _train(build, target, data)
            _shelf(build, target).save(model_id, trained, _card(model_id, fingerprint, target, data, trained))
        return model_id

    def details(self, build: Build) -> Mapping[str, object]:
        card = stored_card(build, self.target) or {}
        return {**{key: card[key] for key in ("champion", "model_id", "row_count")}, **card["figures"]}

    def held_out(self, build: Build) -> "pd.DataFrame":
        """The champion's predictions on rows that it did not learn from."""
        return _champion_rows(stored_model(build, self.target))


def model_table(target: Target) -> Model:
    return Model(
        name=f"models.{target.name}",
        description=f"The models of {target.name}, judged on held-out rows, and their champion fitted on all rows.",
        reads=frozenset(f"marts.{table}_{target.name}" for table in ("training", "screen")),
        target=target,
    )


def stored_card(build: Build, target: Target) -> dict[str, Any] | None:
    record = build.records.get(f"models.{target.name}")
    return _shelf(build, target).card(record.version) if record else None


def stored_model(build: Build, target: Target) -> "Trained":
    model_id = build.version(f"models.{target.name}")
    trained = build.catalog.ask(("model", model_id), lambda _: _shelf(build, target).load(model_id), None)
    assert trained
    return trained


def has_liftgp(target: Target) -> bool:
    return target.models is None or "liftgp" in target.models


def _shelf(build: Build, target: Target) -> Shelf:
    return Shelf(build.project.layout, target.name)


def _settings(target: Target) -> dict[str, Any]:
    """All that decides a model, other than its rows. A pickle is only sure to load in the release that wrote it."""
    periods = {"horizon": target.horizon, "grace": target.grace, "active_within": target.lookback}
    return {
        **target.model_dump(mode="json", exclude=_NOT_FOR_TRAINING),
        **{key: str(period) for key, period in periods.items() if target.is_dated},
        "libraries": {"liftmart": VERSION, **{name: version(name) for name in ("scikit-learn", "pandas")}},
    }


def _check_history(build: Build, target: Target) -> None:
    if not target.is_dated:
        return
    line = timeline(build, target)
    if line is None:
        raise ProjectError(f"{target.where}: the source {target.source} has no rows to learn from.")
    if line.labelled_until < line.needed_until:
        wait = f"{target.horizon}" + (
            f" and {target.grace} of grace" if target.kind == "cancellation" else ""
        )
        months = round((line.needed_until - line.first_date).days / 30.44)
        raise ProjectError(
            f"{target.where}: too little history. {target.source} runs from {line.first_date} until "
            f"{line.labelled_until}, "
            f"and a backtest needs about {months} months, until {line.needed_until}: {target.lookback} before the "
            f"first cutoff, {wait} to learn from, and as long again to judge. Load more history, shorten horizon "
            "or active_within, or set as_of if the data is complete up to a later day."
        )


def _extras(build: Build, target: Target) -> dict[str, str]:
    """The columns that training needs beside the features, as SQL over the aliases of features/sample.sql."""
    extras = {"_known_date": "cutoffs.known_date"} if target.is_dated else {}
    if target.validation.test_source:
        extras["_is_test"] = f"version._is_{target.validation.test_source}"
    for name, key, typed in (
        ("_given", "weight", target.weight),
        ("_group", "validation.group", target.validation.group),
    ):
        if typed:
            attribute = customer_attribute(
                build.catalog, build.project.config, typed, f"{target.where}.{key}"
            )
            if key == "weight" and not attribute.field.is_number:
                raise ProjectError(f'{target.where}.weight: "{typed}" is not a number.')
            column = f"customer.{identifier(attribute.name)}"
            # A customer with no group is a group of one.
            extras[name] = (
                column if key == "weight" else f"coalesce({column}::varchar, ' ' || customer.customer_id)"
            )
    return extras


def _fingerprint(sample: "pd.DataFrame") -> str:
    import pandas as pd

    return digest(list(sample.columns), int(pd.util.hash_pandas_object(sample, index=False).sum()))


def _training_set(sample: "pd.DataFrame", features: list[str], target: Target, binary: bool) -> "TrainingSet":
    import numpy as np

    from liftmart_analytics.models import TrainingSet

    def column(name: str) -> Any:
        return sample[name].to_numpy() if name in sample else None

    label, weight = sample["label"].to_numpy(float), sample["_weight"].to_numpy(float)
    if "_given" in sample:
        weight = weight * sample["_given"].to_numpy(float, na_value=np.nan)
    if target.base_rate is not None:
        if not binary:
            raise ProjectError(f"{target.where}.base_rate: it applies to a yes/no target, not to an amount.")
        seen = np.average(label, weights=weight)
        weight = weight * np.where(label == 1, target.base_rate / seen, (1 - target.base_rate) / (1 - seen))
    try:
        return TrainingSet(
            features=sample[features],
            label=label,
            is_binary=binary,
            customer_id=column("customer_id"),
            cutoff_date=column("cutoff_date") if target.is_dated else None,
            label_known_at=column("_known_date"),
            weight=None if (weight == 1).all() else weight,
            is_test=column("_is_test"),
            group=column("_group"),
        )
    except InputError as error:
        raise ProjectError(f"{target.where}: {error}") from None


def _train(build: Build, target: Target, data: "TrainingSet") -> "Trained":
    from liftmart_analytics.models import Validation, train

    asked = target.validation
    try:
        return train(
            data,
            models=target.models,
            validation=Validation(asked.scheme, asked.folds, asked.repeats, asked.test_share),
            synthetic=target.synthetic,
            seed=target.seed,
            progress=lambda message: build.say(f"{target.name}: {message}"),
        )
    except InputError as error:
        raise ProjectError(f"{target.where}: {error}") from None


def _champion_rows(trained: "Trained") -> "pd.DataFrame":
    return trained.predictions[trained.predictions["model"] == trained.champion_name]


def _card(
    model_id: str, fingerprint: str, target: Target, data: "TrainingSet", trained: "Trained"
) -> dict[str, object]:
    from liftmart_analytics.evaluation import evaluate

    summary = evaluate(_champion_rows(trained), is_binary=data.is_binary, seed=target.seed).summary.iloc[0]
    return {
        "model_id": model_id,
        "champion": trained.champion_name,
        "trained_at": now().replace(microsecond=0),
        "data_fingerprint": fingerprint,
        "row_count": len(data.label),
        "features": list(data.features),
        "settings": _settings(target),
        "figures": summary[["auc", "top_decile_lift", "upper_lift", "rmse"]].dropna().astype(float).to_dict(),
    }
