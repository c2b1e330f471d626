"""What `init` is told, and what it proposes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from liftmart.guessing.tables import Column, Table


@dataclass(frozen=True)
class Hints:
    id: str | None = None
    target: str | None = None
    positive: str | None = None
    exclude: Sequence[str] = ()
    ask: Callable[[str, list[str]], str] | None = None
    """Given a question and its possible answers. Without it, a question is an error."""


@dataclass
class Section:
    """A source or a target of liftmart.toml."""

    name: str
    settings: dict[str, object]
    remarks: list[str] = field(default_factory=list)
    """What the user should check, which is both printed and left as a comment."""
    repeated: Column | None = None
    """A customer id that cannot be the source's, as it repeats. It still keeps a customer in one fold."""


@dataclass
class Proposal:
    sources: dict[Table, Section]
    target: Section | None
    left_out: dict[Table, str]
    """With the reason."""
