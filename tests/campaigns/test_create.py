import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats

from tests.campaigns.company import configure, invoke, read, refuse, removed, succeed, table
from tests.projects import build, frame, rows

MEMBERS = "from marts.campaign_members where campaign = 'winter' order by customer_id"


def eligible(folder):
    scores = frame(folder, "from marts.scores order by rank")
    crm = read(folder / "raw/crm.csv").rename(columns={"Customer ID": "customer_id"})
    return scores.merge(crm).query("`Do Not Contact` == 'No'")


def test_the_list_is_the_top_of_the_eligible_without_the_control(drawn):
    listed, members, top = read(drawn / "campaigns/winter.xlsx"), frame(drawn, MEMBERS), eligible(drawn)[:600]
    assert set(members.customer_id) == set(top.customer_id)
    assert members.groupby("decile").is_control.sum().tolist() == [18] * 10
    contacted = top[~top.customer_id.isin(members.customer_id[members.is_control])]
    assert listed.customer_id.tolist() == contacted.customer_id.tolist()
    assert listed["rank"].tolist() == list(range(1, 421))
    assert listed.phone.tolist() == contacted.Phone.tolist()
    assert listed["name"].tolist() == contacted.Name.tolist()
    assert listed.value.tolist() == (contacted.Fee * 10).tolist()
    assert listed.reason_1.tolist() == contacted.reason_1.tolist()


def test_the_workbook_holds_text_as_text_and_is_private(drawn):
    path = drawn / "campaigns/winter.xlsx"
    cells = [cell for row in openpyxl.load_workbook(path).active.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert any(str(cell.value).startswith("=HYPERLINK") for cell in cells)
    assert not path.stat().st_mode & 0o077


def test_csv_is_guarded_for_a_spreadsheet_unless_it_is_verbatim(company):
    succeed(company, "campaign", "export", "winter", "-o", company / "sheet.csv")
    succeed(company, "campaign", "export", "winter", "--verbatim")
    sheet, plain, book = (
        read(company / n) for n in ("sheet.csv", "campaigns/winter.csv", "campaigns/winter.xlsx")
    )
    pd.testing.assert_frame_equal(plain, book, check_dtype=False)
    assert sheet.customer_id.tolist() == ("'" + book.customer_id).tolist()
    assert sheet.phone.tolist() == ("'" + book.phone).tolist()
    assert set(sheet["name"].str[:2]) == {"'=", "'@", "'-", "Zo"}


def test_each_rule_counts_those_that_no_earlier_rule_removed(company):
    pool = eligible(company)
    listed = pool.customer_id[::20]
    (company / "stop.csv").write_text("Customer ID,Asked\n" + "".join(f"{i},01/02/2026\n" for i in listed))
    configure(company, '[campaigns]\ndo_not_contact = "stop.csv"\neligible = "fee > 10"\nrest = "30 days"')
    counts = removed(company, "--where", '"Risk" > 0.1 and phone is not null')
    members = frame(company, MEMBERS).set_index("customer_id").is_control
    expected = [rows(company, "select count(*) from marts.scores")[0][0] - len(pool)]
    for rule in (
        pool.customer_id.isin(listed),
        pool.Fee <= 10,
        pool.Risk <= 0.1,
        pool.customer_id.isin(members.index[~members]),
        pool.customer_id.isin(members.index),
    ):
        expected.append(rule[pool.index].sum())
        pool = pool[~rule[pool.index]]
    assert list(counts.values())[1:] == expected
    assert all(expected)
    assert removed(company, "--start", "2026-02-01")["in a running campaign"] == 0


@pytest.mark.parametrize(
    "write",
    [
        lambda people: "\n".join(people.customer_id),
        lambda people: "id\n" + "\n".join(people.customer_id.str.lstrip("0")),
        lambda people: "Mobile;Why\n" + "".join(f"0{phone[4:]};moved\n" for phone in people.Phone),
        lambda people: "Phone\n" + "".join(f"\u202a+44\xa07700\u2011{p[9:]}\u202c\n" for p in people.Phone),
        lambda people: "Phone\n" + "".join(f"{phone} / 020 7946 0000 ext 4\n" for phone in people.Phone),
        lambda people: "Phone\n" + "".join(f"{phone} - 020 7946 0000\n" for phone in people.Phone),
        lambda people: "Phone\n" + "".join(f"a@example.com {phone}\n" for phone in people.Phone),
        lambda people: "\n".join(["Customer ID", *people.customer_id[:3], *people.Phone[3:]]),
    ],
    ids=[
        "no header",
        "zeros lost",
        "national numbers",
        "pasted",
        "two in a cell",
        "two in a run",
        "beside an address",
        "numbers among ids",
    ],
)
def test_a_do_not_contact_list_is_matched_as_people_write_it(drawn, tmp_path, write):
    (tmp_path / "stop.csv").write_text(write(eligible(drawn)[:7]))
    assert (
        removed(drawn, "--do-not-contact", tmp_path / "stop.csv")["on the do-not-contact list stop.csv"] == 7
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "does not exist"),
        ("", "empty"),
        ("Customer ID\nX1\nX2\n", "would exclude nobody"),
        ("Customer ID,Why\n00731000,moved\n00731007,moved,twice,over\n00731014,moved\n", "line 3"),
    ],
)
def test_a_list_that_cannot_be_applied_stops_the_campaign(drawn, tmp_path, text, message):
    if text is not None:
        (tmp_path / "stop.csv").write_text(text)
    assert message in refuse(
        drawn, "campaign", "create", "x", "--size", 9, "--do-not-contact", tmp_path / "stop.csv"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["WINTER", "--size", 9], "already a campaign"),
        (["../x", "--size", 9], "also names its file"),
        (["x"], "--size or --budget"),
        (["x", "--size", 9, "--target", "chrun"], 'closest is "churn"'),
        (["x", "--size", 9, "--column", "Phnoe"], 'closest is "phone"'),
        (["x", "--size", 9, "--where", "true; drop table people"], "one SQL condition"),
        (["x", "--size", 9, "--where", "nothing > 1"], "nothing"),
        (["x", "--size", 9, "--where", "name::integer > 1"], "fails on some customer's values"),
        (["x", "--size", 9, "--where", "false"], "leave none"),
        (["x", "--size", 9, "--start", "2025-12-01"], "cannot start earlier"),
        (["x", "--size", 9, "--rank-by", "uplift"], "no uplift model"),
        (["x", "--size", 9, "-o", "list.txt"], "must end in"),
        (["x", "--budget", 1], "nobody to contact"),
    ],
)
def test_a_bad_request_is_explained_and_leaves_nothing(drawn, arguments, message):
    said = refuse(drawn, "campaign", "create", *arguments)
    assert message in said
    assert "Planted" not in said
    assert "drawn no campaign" in refuse(drawn, "campaign", "export", "x")


def test_ranking_by_value_spends_the_budget_on_contacts_that_pay(company):
    succeed(company, "campaign", "create", "rich", "--rank-by", "value", "--budget", 900, "--allow-overlap")
    listed, pool = read(company / "campaigns/rich.xlsx"), eligible(company)
    profit = pool.score * 0.5 * pool.Fee * 10 - 2 - 10 * (1 - pool.score * 0.5)
    members = frame(company, "from marts.campaign_members where campaign = 'rich'")
    assert set(members.customer_id) == set(pool.customer_id[profit.nlargest(len(members)).index])
    assert listed.expected_profit.is_monotonic_decreasing
    assert 900 - 24 < (2 + 10 * (1 - listed.score * 0.5)).sum() <= 900


def test_contact_nobody_is_an_answer(drawn):
    arguments = ("campaign", "create", "x", "--rank-by", "value", "--where", "fee = 10 and score < 0.1")
    assert "Contact nobody" in succeed(drawn, *arguments).output
    assert not (drawn / "campaigns/x.xlsx").exists()


def test_the_design_says_what_it_can_detect(drawn):
    [(effect,)] = rows(drawn, "select detectable_effect from marts.campaigns")
    rate = frame(drawn, MEMBERS).score.mean()
    error = np.sqrt(rate * (1 - rate) / 180 + (rate - effect) * (1 - rate + effect) / 420)
    assert stats.norm.sf(stats.norm.ppf(0.975) - effect / error) == pytest.approx(0.8)
    arguments = ("campaign", "create", "x", "--size", 600, "--control", 0.3, "--allow-overlap", "--dry-run")
    assert f"can detect is {100 * effect:.2f} points" in succeed(drawn, *arguments).output


def test_the_assignment_survives_a_full_refresh_and_only_opt_outs_leave_the_list(company):
    before, members = read(company / "campaigns/winter.xlsx"), rows(company, MEMBERS)
    crm = read(company / "raw/crm.csv")
    crm.loc[crm["Customer ID"] == before.customer_id[0], "Do Not Contact"] = "yes"
    crm.assign(Risk=crm.Risk.round(1)).to_csv(company / "raw/crm.csv", index=False)
    build(company, full_refresh=True)
    assert rows(company, MEMBERS) == members
    (company / "stop.csv").write_text(f"Phone\n{before.phone[1]}\n")
    succeed(company, "campaign", "export", "winter", "--do-not-contact", company / "stop.csv")
    # The list is remembered, so that a later export cannot bring the customer back.
    succeed(company, "campaign", "export", "winter")
    pd.testing.assert_frame_equal(read(company / "campaigns/winter.xlsx"), before[2:].reset_index(drop=True))


def test_a_list_with_somebodys_notes_is_not_overwritten(company):
    path = company / "campaigns/winter.xlsx"
    path.write_text("called twice")
    assert "--overwrite" in refuse(company, "campaign", "export", "winter")
    assert path.read_text() == "called twice"
    assert invoke(company, "campaign", "export", "winter", "--overwrite").exit_code == 0


def test_cancelling_frees_the_customers(company):
    assert removed(company)["in a running campaign"] == 600
    succeed(company, "campaign", "cancel", "winter")
    assert removed(company)["in a running campaign"] == 0
    assert table(company, "campaign", "list").status.tolist() == ["cancelled"]


def test_the_profit_curve_is_that_of_the_held_out_rows(drawn):
    held_out = frame(drawn, "from evaluation.predictions inner join marts.customer_360 using (customer_id)")
    gain = held_out.actual * 0.5 * held_out.fee * 10 - 2 - 10 * (1 - held_out.actual * 0.5)
    curve = frame(drawn, "from marts.profit_curve order by depth")
    [(population,)] = rows(drawn, "select count(*) from marts.scores")
    assert curve.profit.iloc[-1] == pytest.approx(gain.mean() * population)
    top = gain[held_out.score.nlargest(len(gain) // 5).index]
    assert curve.profit[20] == pytest.approx(top.mean() * population / 5, rel=0.1)
    assert curve.profit[curve.is_best].item() == curve.profit.max() > 0
    assert curve.profit_by_value.max() > curve.profit.max()
    depths = frame(
        drawn, "from marts.profit_sensitivity where assumption = 'save_rate' order by factor"
    ).best_depth
    assert depths.is_monotonic_increasing
    assert depths.nunique() > 1
