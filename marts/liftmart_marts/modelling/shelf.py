"""Keeping fitted models in the private folder.

A model is a pickle, and loading one runs whatever it holds. So it is loaded only from a file, and through
folders, that nobody but this user can write to.
"""

import json
import os
import pickle
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from liftmart_warehouse.disk import put_in_place
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.layout import Layout

if TYPE_CHECKING:
    from liftmart_analytics.models import Trained


@dataclass(frozen=True)
class Shelf:
    """One target's models. Each champion is kept with its card; only the latest keeps its held-out rows."""

    layout: Layout
    target: str

    def card(self, model_id: str) -> dict[str, Any] | None:
        """A model's data fingerprint, settings and figures, or None if it cannot score."""
        path = self._folder / f"{model_id}.json"
        card: dict[str, Any] | None = json.loads(path.read_text()) if path.exists() else None
        return card if (self._folder / f"{model_id}.fitted").exists() else None

    def load(self, model_id: str) -> "Trained":
        path = self._folder / f"{model_id}.fitted"
        for step in (self.layout.private, self.layout.models, self._folder, path):
            status = step.stat()
            if status.st_uid != os.geteuid() or status.st_mode & 0o022:
                raise ProjectError(
                    f"{step} belongs to, or can be written by, another user, so the model in it is not loaded. "
                    f"Run as the project's owner, or delete {self.layout.models} to train again."
                )
        trained: Trained = pickle.loads(path.read_bytes())
        return trained

    def save(self, model_id: str, trained: "Trained", card: Mapping[str, object]) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        self._write(f"{model_id}.champion", pickle.dumps(trained.champion))
        self._write(f"{model_id}.json", json.dumps(card, indent=2, default=str).encode())
        self._write(f"{model_id}.fitted", pickle.dumps(trained))
        for older in self._folder.glob("*.fitted"):
            if older.stem != model_id:
                older.unlink()

    @property
    def _folder(self) -> Path:
        return self.layout.models / self.target

    def _write(self, name: str, content: bytes) -> None:
        draft = self.layout.scratch / name
        draft.write_bytes(content)
        put_in_place(draft, self._folder / name)
