"""The tables that the company's systems would export about these lives, dirt included."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from liftmart.demo import market
from liftmart.demo.lives import OFFER, Floats, Integers, Lives
from liftmart.demo.timeline import AS_OF, Days

HOUR = 3600
FIRST_NAMES = ("Amber", "Birch", "Cedar", "Dune", "Ember", "Fern", "Grove", "Heath", "Iris", "Juniper")
LAST_NAMES = ("Example", "Sample", "Specimen", "Placeholder", "Testcase", "Mockup", "Fictional")
AREA_CODES = ("202", "212", "303", "312", "415", "503", "617", "702")


class Feeds:
    def __init__(self, lives: Lives, rng: np.random.Generator) -> None:
        self.lives, self.people, self.rng = lives, lives.people, rng
        self.ids = _join("C", _digits(lives.people.number, 7))
        # The billing month that starts before the feeds do reaches into their first days.
        months = np.arange(lives.timeline.length)[:, None]
        recorded = lives.timeline.recorded
        self.in_service = lives.is_active & (months >= recorded.start - 1) & (months < recorded.stop)

    def contracts(self) -> pa.Table:
        """One row for each unbroken stretch at one price. Notices give end dates in the future."""
        lives = self.lives
        continues = np.zeros_like(lives.is_active)
        continues[1:] = lives.is_active[1:] & lives.is_active[:-1] & (lives.begins[1:] == lives.ends[:-1])
        continues[1:-1] &= lives.fee[1:-1] == lives.fee[:-2]
        # Of the month to come, the company knows only who has given notice.
        continues[-1] = lives.is_active[-1] & lives.is_active[-2]
        is_active = lives.is_active.copy()
        is_active[-1] = continues[-1]
        who, first = np.nonzero((is_active & ~continues).T)
        _, last = np.nonzero((is_active & ~np.roll(continues, -1, axis=0)).T)
        table = pa.table(
            {
                "contract_id": _join("K", self._serial(first, who)),
                "customer_id": self.ids.take(who),
                "plan": _pick(market.PLANS, lives.plan[first, who]),
                "term": _pick(market.TERMS, self.people.term[who]),
                "monthly_fee": lives.fee[first, who],
                "start_date": lives.begins[first, who],
                "end_date": pa.array(lives.ends[last, who], mask=last == len(is_active) - 1),
            }
        )
        return table.filter(lives.begins[first, who] < AS_OF)

    def invoices(self) -> pa.Table:
        """Some are posted weeks late, and some are posted twice: first wrong, then corrected."""
        lives, rng = self.lives, self.rng
        month, who = np.nonzero(self.in_service)
        count, fee, issued = len(who), lives.fee[month, who], lives.begins[month, who]
        amount = fee + (rng.random(count) < 0.25) * rng.exponential(5 * np.exp(self.people.appetite[who]))
        cost = 6 + 1.6 * market.PLAN_GB[lives.plan[month, who]] * np.exp(self.people.appetite[who])
        cost *= rng.lognormal(0, 0.25, count)
        strain = 1.3 * lives.hardship[month, who] - 0.8 * self.people.pays_by_debit[who] - 2.4
        last_fee = lives.fee[month - 1, who] * lives.is_active[month - 1, who]
        overdue = last_fee * (rng.logistic(size=count) < strain)
        posted = issued + np.where(rng.random(count) < 0.02, rng.integers(5, 45, count), 0)

        wrong = np.flatnonzero(rng.random(count) < 0.01)
        row = np.concatenate([np.arange(count), wrong])
        amount = amount[row]
        amount[wrong] += 10
        posted = posted[row]
        posted[count:] += rng.integers(3, 30, len(wrong))
        return pa.table(
            {
                "Invoice No": _join("INV", self._serial(month[row], who[row])),
                "Customer ID": self.ids.take(who[row]),
                "Invoice Date": issued[row],
                "Amount": _money(amount),
                "Margin": _money(amount - cost[row]),
                "Overdue": _money(overdue[row]),
                "Posted": posted,
            }
        )

    def usage(self) -> pa.Table:
        """Four meter readings in each billing month. The discontented drift away before they leave."""
        lives, rng = self.lives, self.rng
        month, who = (np.repeat(index, 4) for index in np.nonzero(self.in_service))
        days = (lives.ends[month, who] - lives.begins[month, who]).astype(np.int64)
        discontent = lives.discontent[month, who]
        level = np.exp(self.people.appetite[who] - 0.3 * np.maximum(discontent, -0.5))
        data = market.PLAN_GB[lives.plan[month, who]] * level * rng.lognormal(0, 0.4, len(who))
        return pa.table(
            {
                "customer_id": self.ids.take(who),
                "read_on": lives.begins[month, who] + days * (np.arange(len(who)) % 4 + 1) // 4 - 1,
                "data_gb": data.round(2),
                "dropped_calls": rng.poisson(0.7 * np.exp(0.7 * discontent)).astype(np.int32),
            }
        )

    def orders(self) -> pa.Table:
        """Extras from the shop. Walk-in buyers leave no customer id."""
        lives, rng = self.lives, self.rng
        desire = 1.6 * self.people.appetite - 0.25 * lives.discontent - 0.3 * lives.hardship
        who, time = self._happenings(0.11 * np.exp(desire + 0.4 * lives.has_offer))
        product = rng.choice(len(market.PRODUCTS), len(who), p=market.PRODUCT_SHARES)
        return pa.table(
            {
                "Customer": self._some_ids(who, missing=0.04),
                "Ordered": time,
                "Product": _pick(market.PRODUCTS, product),
                "Quantity": 1 + rng.poisson(0.25 * (market.PRODUCT_PRICES[product] < 20)),
                "Unit Price": _money(market.PRODUCT_PRICES[product]),
            }
        )

    def calls(self) -> pa.Table:
        lives = self.lives
        rates = {
            "question": np.full(lives.fee.shape, 0.08),
            "fault": 0.07 * np.exp(0.7 * lives.discontent),
            "complaint": 0.03 * np.exp(1.2 * lives.discontent),
            "billing": 0.04 * np.exp(0.8 * lives.hardship),
        }
        who, time, reason = self._happenings_by_kind(rates)
        return pa.table(
            {
                "customer_id": self._some_ids(who, missing=0.02),
                "called_at": time,
                "reason": reason,
                "minutes": self.rng.gamma(2, 3.5, len(who)).round(1),
            }
        )

    def visits(self) -> pa.Table:
        """Some visitors are not signed in, and the tracker sends some hits twice."""
        lives = self.lives
        rates = {
            "account": 0.9 * np.exp(0.6 * self.people.appetite - 0.15 * lives.discontent),
            "shop": 0.45 * np.exp(1.2 * self.people.appetite - 0.2 * lives.hardship),
            "help": 0.5 * np.exp(0.4 * lives.discontent),
            "leaving": 0.04 * np.exp(1.1 * lives.discontent + 0.4 * self.people.thrift),
        }
        who, time, page = self._happenings_by_kind(rates)
        table = pa.table({"customer_id": self._some_ids(who, missing=0.06), "visited_at": time, "page": page})
        return table.take(np.repeat(np.arange(len(who)), 1 + (self.rng.random(len(who)) < 0.005)))

    def campaign(self, month: int) -> pa.Table:
        who = np.flatnonzero(self.lives.arm[month])
        timeline = self.lives.timeline
        return pa.table(
            {
                "Customer": self.ids.take(who),
                "Sent": np.full(len(who), timeline.first_days[month]),
                "Campaign": pa.repeat(f"Loyalty offer {timeline.label(month)}", len(who)),
                "Group": _pick(("Holdout", "Offer"), self.lives.arm[month, who] == OFFER),
            }
        )

    def crm_extracts(self, postcodes: Sequence[str]) -> Iterator[tuple[int, pa.Table]]:
        """For each month, everybody who had joined by its last day. Former customers stay on file."""
        lives, people, count = self.lives, self.people, len(self.ids)
        fixed = self._identities()
        opts_out = np.where(
            self.rng.random(count) < 0.08, self.rng.integers(0, lives.timeline.length, count), np.inf
        )
        for month in lives.timeline.recorded:
            extract = {
                **fixed,
                "Postcode": _pick(postcodes, lives.place[month]),
                "Plan": _pick(market.PLANS, lives.plan[month]),
                "Do Not Contact": _pick(("No", "Yes"), opts_out <= month),
                "Extract Date": np.full(count, lives.timeline.first_days[month + 1] - 1),
            }
            yield month, pa.table(extract).filter(people.joined <= month)

    def _identities(self) -> dict[str, Any]:
        people, number = self.people, self.people.number
        name = _join(
            _pick(FIRST_NAMES, number % len(FIRST_NAMES)), " ", _pick(LAST_NAMES, number % len(LAST_NAMES))
        )
        # 555-0100 to 555-0199 are kept for fiction in every area code.
        area = _pick(AREA_CODES, number // 100 % len(AREA_CODES))
        return {
            "Customer ID": self.ids,
            "Name": name,
            "Phone": _join("+1 ", area, " 555 01", _digits(number % 100, 2)),
            "Email": _join("person", _digits(number, 1), "@example.com"),
            "Birth Year": pa.array(people.birth_year, mask=self.rng.random(len(number)) < 0.03),
            "Payment Method": _pick(("Card", "Direct debit"), people.pays_by_debit),
            "Term": _pick(market.TERMS, people.term),
        }

    def _happenings(self, monthly_rate: Floats) -> tuple[Integers, Days]:
        """The customer and time of things that befall customers in service at this rate."""
        month, who = np.nonzero(self.in_service)
        counts = self.rng.poisson(monthly_rate[month, who])
        month, who = np.repeat(month, counts), np.repeat(who, counts)
        begins = self.lives.begins[month, who]
        day = begins + self.rng.integers((self.lives.ends[month, who] - begins).astype(np.int64))
        return who, day.astype("datetime64[s]") + self.rng.integers(8 * HOUR, 22 * HOUR, len(who))

    def _happenings_by_kind(self, rates: dict[str, Floats]) -> tuple[Integers, Days, pa.Array]:
        whos, times = zip(*map(self._happenings, rates.values()), strict=True)
        kind = np.repeat(np.arange(len(rates)), [len(who) for who in whos])
        return np.concatenate(whos), np.concatenate(times), _pick(list(rates), kind)

    def _some_ids(self, who: Integers, missing: float) -> pa.Array:
        return self.ids.take(pa.array(who, mask=self.rng.random(len(who)) < missing))

    def _serial(self, month: Integers, who: Integers) -> pa.Array:
        return _join(_digits(month, 3), "-", _digits(self.people.number[who], 7))


def _pick(choices: Sequence[str], index: NDArray[Any]) -> pa.Array:
    return pa.array(choices).take(index.astype(np.int64))


def _digits(numbers: Integers, width: int) -> pa.Array:
    return pc.utf8_lpad(pa.array(numbers).cast(pa.string()), width, "0")


def _join(*parts: str | pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _money(amounts: Floats) -> pa.Array:
    return pa.array(amounts.round(2)).cast(pa.decimal128(12, 2))
