"""`[cubes.*]`: levels, hierarchies and measures beyond the automatic ones."""

from liftmart_warehouse.config.fields import Names, Section


class Cube(Section):
    name: str
    source: str | None = None
    """The automatic cube that it starts from. By default, the one of the same name."""
    description: str = ""
    levels: dict[str, str] = {}
    hierarchies: dict[str, Names] = {}
    measures: dict[str, str] = {}

    @property
    def where(self) -> str:
        """The start of an error message about this cube."""
        return f"liftmart.toml, cubes.{self.name}"
