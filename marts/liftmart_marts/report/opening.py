"""The answer that the report opens with, in sentences for a head of marketing."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from liftmart_marts.records import grouped
from liftmart_marts.report.depth import Depths, read_depths
from liftmart_marts.report.figures import counted, number, percent, shortened, whole
from liftmart_marts.report.quality import Quality, judge
from liftmart_marts.report.reader import Reader, Row

_WORDS = {
    "cancellation": ("Who is at risk", "churners", "leave within"),
    "inactivity": ("Who is at risk", "lapsing customers", "go quiet for"),
    "response": ("Who will respond", "responders", "respond within"),
}
_TESTED_ON = {
    "backtest": "on later months than the model learned from",
    "test_source": "on the test file",
    "leave_one_out": "by leaving out one customer at a time",
}
_PLAIN_WARNINGS = {
    "scores_have_not_drifted": "Today's scores are spread differently from those that were tested, so the test "
    "results may not hold. See Drift.",
    "features_have_not_drifted": "Some of the facts that the model leans on have shifted since it was tested. "
    "See Drift.",
    "lift_has_not_decayed": "A past list did clearly worse than its test promised. See Past lists.",
    "leavers_are_in_the_extract": "No subscription has ever ended, so the data seems to hold only current "
    "subscribers. Churn, cohorts and survival cannot be told from it.",
    "renewals_leave_no_gap": "The subscriptions' end dates seem to be last days of service, and not first days "
    "without it. Until a day is added to them, subscribers and revenue at a month's end are too low.",
}


@dataclass(frozen=True)
class Answer:
    target: str
    description: str
    cases: str | None
    """What those with the outcome are called. None for an amount."""
    quality: Quality
    paragraphs: dict[str, str]
    depths: Depths | None
    assumptions: str


def read_answer(reader: Reader, champion: Row) -> Answer:
    target = champion["target"]
    [card] = reader.rows("evaluation.models", target=target)
    cases = _cases(card)
    tested_on = _TESTED_ON.get(champion["scheme"], "on customers whom the model had not seen")
    quality = judge(reader, champion, cases, tested_on)
    has_labels = card["kind"] == "column" and reader.has(f"marts.labels_{target}")
    sizes = reader.query("list", "marts.scores", target=target, has_labels=has_labels)
    paragraphs, depths = {}, None
    if sizes and sizes[0]["customer_count"]:
        if quality.grade != "unknown":
            depths = read_depths(reader, champion, sizes[0]["customer_count"])
        heading = _WORDS[card["kind"]][0] if card["kind"] in _WORDS else "Who is on the list"
        paragraphs[heading] = " ".join(_who(reader, card, champion, sizes[0], quality))
    paragraphs["How good the list is"] = quality.evidence
    if depths:
        paragraphs["How deep to call"] = _how_deep(depths, quality, cases or "total amount")
    return Answer(
        target, card["description"] or "", cases, quality, paragraphs, depths, _assumptions(reader, target)
    )


def needs_attention(reader: Reader, answers: list[Answer]) -> Iterator[str]:
    """The gravest first."""
    for answer in answers:
        if answer.quality.grade == "chance":
            yield f"Do not choose customers by the {answer.target} list: it has not beaten chance."
    for row in reader.rows("marts.campaign_results", verdict="harmed"):
        yield f"The campaign “{shortened(row['campaign'])}” ({shortened(row['arm'])}) made {row['target']} worse."
    for check in reader.rows("meta.checks", has_passed=False):
        yield _PLAIN_WARNINGS.get(
            check["check_name"],
            f"A check on {check['table_name']} failed for {counted(check['failing_count'], 'row')}. "
            f"It expects this: {shortened(check['description'] or check['check_name'], 300)}",
        )
    yield from _doubted_columns(reader)
    for note in reader.rows("meta.notes", level="warning"):
        if not note["table_name"].startswith("marts.screen_"):
            yield shortened(note["note"], 400)
    sources = reader.query("sources", "meta.loads")
    if rejected := sum(row["rows_rejected"] for row in sources):
        read = sum(row["rows_read"] for row in sources)
        yield f"{whole(rejected)} of {counted(read, 'row')} could not be read, and no figure here includes them."


def _doubted_columns(reader: Reader) -> Iterator[str]:
    wording = {
        "suspect": "The {} model uses columns that predict suspiciously well: {}. Unless they were known before "
        "the outcome, its results are too good to be true.",
        "leak": "The {} model was not given columns that give the outcome away: {}.",
    }
    for status, sentence in wording.items():
        for target, rows in grouped(reader.rows("meta.features", status=status), "target").items():
            names = dict.fromkeys(f"“{row['header'] or row['feature']}”" for row in rows)
            yield sentence.format(target, shortened(", ".join(names), 200))


def _cases(card: Row) -> str | None:
    if not card["is_binary"]:
        return None
    if card["kind"] in _WORDS:
        return _WORDS[card["kind"]][1]
    settings = json.loads(card["settings"])
    value = "" if settings["positive"] is None else f" = {settings['positive']}"
    return f"“{shortened(settings['column'] + value, 40)}” cases"


def _who(reader: Reader, card: Row, champion: Row, size: Row, quality: Quality) -> Iterator[str]:
    count, known, mean = size["customer_count"], size["known_count"], champion["mean_actual"]
    yield f"The list ranks {counted(count, 'customer')}."
    if card["kind"] in _WORDS:
        action = f"{_WORDS[card['kind']][2]} {card['horizon']}"
        yield f"At the rate seen in testing, about {whole(mean * count)} will {action}."
    elif card["kind"] == "amount":
        yield f"At the level seen in testing, they will bring about {whole(mean * count)} within {card['horizon']}."
    elif known:
        who = "all of them" if known == count else f"{whole(known)} of them"
        yield f"The outcome is already on file for {who}, so their rank is a likeness, not a forecast."
    reasons = reader.query("reasons", target=card["target"]) if quality.grade != "chance" else []
    if reasons:
        first, *rest = ((whole(row["customer_count"]), shortened(row["reason"], 100)) for row in reasons)
        top = whole(size["top_count"])
        others = "".join(f", and for {count} it is “{reason}”" for count, reason in rest)
        yield f"The main reason for {'all' if first[0] == top else first[0]} of the top {top} is “{first[1]}”{others}."


def _how_deep(depths: Depths, quality: Quality, cases: str) -> str:
    if quality.grade == "chance":
        return "The list gives no grounds for calling one customer before another."
    if best := depths.best:
        if not best["depth"]:
            return "On the stated costs, call nobody: no depth pays for itself."
        profit, low, high = (whole(best[name]) for name in ("profit", "profit_low", "profit_high"))
        return (
            f"Call the top {percent(best['depth'], 0)}, or {counted(best['contacts'], 'customer')}. On the stated "
            f"costs, that makes a profit of about {profit}, with a likely range of {low} to {high}"
            + (", so a loss is possible." if best["profit_low"] < 0 else ".")
        )
    is_gain = depths.capture(100) is not None
    caught = depths.caught
    depth = next(d for d in range(101) if caught[d] >= (caught[-1] / 2 if is_gain else max(caught)))
    top = f"The top {depth}% ({counted(depths.reached(depth), 'customer')})"
    if is_gain:
        found = f"{top} holds {percent(depths.capture(depth), 0)} of the {cases}."
    else:
        found = (
            f"{top} brings most: {whole(caught[depth])}." if depth else "No depth brings more than it loses."
        )
    return f"{found} The most profitable depth depends on costs, which this report does not have."


def _assumptions(reader: Reader, target: str) -> str:
    stated = {
        r["assumption"]: r["setting"]
        for r in reader.rows("marts.profit_sensitivity", target=target, factor=1)
    }
    wording: dict[str, Callable[[float], str]] = {
        "value": lambda value: f"a success worth {number(value)}",
        "save_rate": lambda rate: f"a success rate of {100 * rate:g}%",
        "contact_cost": lambda cost: f"a contact costing {number(cost)}",
        "offer_cost": lambda cost: f"an offer costing {number(cost)}",
    }
    terms = [word(stated[name]) for name, word in wording.items() if name in stated]
    return " and ".join(filter(None, [", ".join(terms[:-1]), *terms[-1:]]))
