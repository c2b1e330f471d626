"""GeoJSON features as records: their properties, and the centroid of their geometry."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

from liftmart_warehouse.reading.extract import Input

Point = tuple[float, float]
Mass = tuple[int, float, Point]
"""A piece's dimension, its size (negative for a hole) and its centre."""


def feature_records(source: Input, collection: dict[str, Any]) -> list[Any]:
    records = []
    for number, feature in enumerate(collection["features"], start=1):
        try:
            record = dict(feature.get("properties") or {})
            point = centroid(feature.get("geometry"))
        except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError):
            raise source.error(f"is not valid GeoJSON at feature {number}. Export it again.") from None
        if point and not (abs(point[0]) <= 180 and abs(point[1]) <= 90):
            raise source.error(
                f"has coordinates that are not longitude and latitude, at feature {number}. "
                "Export it in WGS 84 (EPSG:4326)."
            )
        if "id" in feature:
            record.setdefault("id", feature["id"])
        record["centroid_longitude"], record["centroid_latitude"] = point or (None, None)
        records.append(record)
    return records


def centroid(geometry: dict[str, Any] | None) -> Point | None:
    """Of the areas if there are any, else of the lines, else of the points, on a flat map."""
    masses = list(_masses(geometry)) if geometry else []
    for dimension in (2, 1, 0):
        pieces = [(size, centre) for kind, size, centre in masses if kind == dimension]
        total = sum(size for size, _ in pieces)
        if total > 0:
            longitudes = [x for _, (x, _) in pieces]
            # A region that is cut along the date line has pieces on both edges of the map.
            wraps = 180 < max(longitudes) - min(longitudes) <= 360
            x = sum(size * (x % 360 if wraps else x) for size, (x, _) in pieces) / total
            y = sum(size * y for size, (_, y) in pieces) / total
            return round(x - 360 if wraps and x > 180 else x, 6), round(y, 6)
    return None


def _masses(geometry: dict[str, Any]) -> Iterator[Mass]:
    kind = geometry["type"]
    if kind == "GeometryCollection":
        for member in geometry["geometries"]:
            yield from _masses(member)
        return
    measure = _MEASURES[kind.removeprefix("Multi")]
    for part in geometry["coordinates"] if kind.startswith("Multi") else [geometry["coordinates"]]:
        if part:
            yield from measure(part)


def _point(position: list[float]) -> Iterator[Mass]:
    yield 0, 1.0, (float(position[0]), float(position[1]))


def _line(positions: list[list[float]]) -> Iterator[Mass]:
    yield from _point(positions[0])
    for start, end in pairwise(positions):
        yield 1, math.dist(start[:2], end[:2]), ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2)


def _polygon(rings: list[list[list[float]]]) -> Iterator[Mass]:
    yield from _point(rings[0][0])
    for index, ring in enumerate(rings):
        # Measured from the ring's first corner, which keeps the digits of a small shape far from (0, 0).
        left, bottom = ring[0][:2]
        area = x = y = 0.0
        for (x0, y0), (x1, y1) in pairwise((corner[0] - left, corner[1] - bottom) for corner in ring):
            cross = x0 * y1 - x1 * y0
            area, x, y = area + cross, x + (x0 + x1) * cross, y + (y0 + y1) * cross
        if area:
            yield 2, -abs(area) if index else abs(area), (left + x / (3 * area), bottom + y / (3 * area))


_MEASURES: dict[str, Callable[[Any], Iterator[Mass]]] = {
    "Point": _point,
    "LineString": _line,
    "Polygon": _polygon,
}
