"""`[cubes.*]`: hierarchies and measures beyond the automatic ones."""

from liftmart_warehouse.config.fields import Names, Section


class Cube(Section):
    name: str
    source: str
    hierarchies: dict[str, Names] = {}
    measures: dict[str, str] = {}
