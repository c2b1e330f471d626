"""The invented country that the company serves, and what it sells there."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

CITIES = {
    "Northmoor": ("Ashwick", "Frostham", "Pinegate"),
    "Eastvale": ("Dawnford", "Larkmere", "Millbury"),
    "Midlands": ("Crossway", "Kingsmarket", "Oldbridge"),
    "Westshore": ("Gullhaven", "Saltby", "Tidewell"),
    "Southdown": ("Sunbury", "Vinefield", "Warmley"),
}
POSTCODES_PER_CITY = 4
POSTCODES_PER_REGION = 3 * POSTCODES_PER_CITY

NETWORK_TROUBLE = np.array([0.45, -0.1, -0.3, 0.15, -0.2])
"""By region: what poor coverage adds to its customers' discontent."""
RIVAL_SHARE = np.array([0.18, 0.42, 0.35, 0.22, 0.27])

PLANS = ("Basic", "Plus", "Max", "Family")
PLAN_FEES = np.array([17.99, 29.99, 44.99, 64.99])
PLAN_GB = np.array([0.8, 2.2, 5.0, 8.0])
"""A typical week's data on each plan."""
TERMS = ("Monthly", "12 months", "24 months")
TERM_MONTHS = np.array([0, 12, 24])
TERM_DISCOUNTS = np.array([0, 0.05, 0.1])

PRODUCTS = ("Data pack", "Roaming pass", "Charger", "Earbuds", "Handset")
PRODUCT_CATEGORIES = ("Add-on", "Add-on", "Accessory", "Accessory", "Device")
PRODUCT_PRICES = np.array([6.0, 12.5, 19.9, 49.0, 289.0])
PRODUCT_SHARES = np.array([0.4, 0.27, 0.16, 0.12, 0.05])


@dataclass(frozen=True)
class Market:
    """One entry per postcode."""

    postcodes: list[str]
    population: NDArray[np.int64]
    demand: NDArray[np.float64]
    """Each postcode's share of the company's customers."""

    @classmethod
    def draw(cls, customers: int, rng: np.random.Generator) -> "Market":
        region = np.arange(len(CITIES) * POSTCODES_PER_REGION) // POSTCODES_PER_REGION
        size = rng.lognormal(0, 0.5, len(region))
        demand = size * (1 - RIVAL_SHARE[region]) * rng.lognormal(0, 0.2, len(region))
        return cls(
            postcodes=[f"{1100 + 310 * place:05d}" for place in range(len(region))],
            population=np.ceil(size / size.sum() * customers * 12).astype(np.int64),
            demand=demand / demand.sum(),
        )

    def geojson(self) -> dict[str, Any]:
        places = [(region, city) for region, cities in CITIES.items() for city in cities]
        features = []
        for place, postcode in enumerate(self.postcodes):
            region, city = places[place // POSTCODES_PER_CITY]
            row, column = divmod(place, POSTCODES_PER_REGION)
            # In the open Atlantic, so that nobody takes the map for a real one.
            west, south = -35 + column / 4, 41 - row / 2
            ring = [[west + x / 4, south + y / 2] for x, y in ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))]
            population = int(self.population[place])
            features.append(
                {
                    "type": "Feature",
                    "properties": {
                        "postcode": postcode,
                        "city": city,
                        "region": region,
                        "population": population,
                    },
                    "geometry": {"type": "Polygon", "coordinates": [ring]},
                }
            )
        return {"type": "FeatureCollection", "features": features}


def survey(rng: np.random.Generator) -> pa.Table:
    """What a research firm measured in each region, with its sampling error."""
    count = len(CITIES)
    return pa.table(
        {
            "Region": list(CITIES),
            "Network Score": (7.2 - 2.5 * NETWORK_TROUBLE + rng.normal(0, 0.15, count)).round(1),
            "Brand Score": (8.4 - 5 * RIVAL_SHARE + rng.normal(0, 0.15, count)).round(1),
            "Rival Share": (RIVAL_SHARE + rng.normal(0, 0.01, count)).round(2),
        }
    )


def products() -> pa.Table:
    return pa.table({"Product": PRODUCTS, "Category": PRODUCT_CATEGORIES})
