"""A project: its folder and its configuration."""

from dataclasses import dataclass
from pathlib import Path

from liftmart_warehouse.config import Config, read_config
from liftmart_warehouse.layout import Layout


@dataclass(frozen=True)
class Project:
    layout: Layout
    config: Config

    @classmethod
    def load(cls, folder: Path | str) -> "Project":
        layout = Layout.at(folder)
        return cls(layout, read_config(layout.config))
