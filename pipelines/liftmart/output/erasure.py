"""What `liftmart forget` did, and what it could not reach."""

from collections.abc import Iterator

from liftmart_marts.erasure import Erasure


def describe_erasure(erasure: Erasure) -> Iterator[str]:
    """It never repeats an id, as this output may be logged."""
    counts = ", ".join(f"{count:,} from {source}" for source, count in erasure.rows.items() if count)
    yield f"Rows erased: {counts or 'none'}. Campaigns keep only anonymous counts."
    if erasure.unknown:
        yield (
            f"Warning: no loaded row has id number {', '.join(map(str, erasure.unknown))} of those given. It is "
            "not found, or was erased before: check its spelling."
        )
    if erasure.has_generated_ids:
        yield "With no id column, a row stays out of later loads only while its values are unchanged."
    else:
        yield "A salted hash keeps these ids out of later loads."
    yield "Your source files and lists already exported are untouched. Erase the customers there too."
    yield from (f"  Listed in {path}" for path in erasure.lists)
