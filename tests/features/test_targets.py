from datetime import date

import pandas as pd
import pytest

from liftmart_warehouse.errors import ProjectError
from tests.projects import build, rows, write_project

CONTRACTS = """
as_of = 2025-08-01

[sources.contracts]
role = "subscriptions"
path = "contracts.csv"
customer = "id"
start = "start"
end = "end"
amount = "fee"

[targets.churn]
kind = "cancellation"
source = "contracts"
horizon = "2 months"
"""
CONTRACT_ROWS = """\
id,start,end,fee,status
stays,2025-01-01,,10,open
leaves,2025-01-01,2025-04-15,10,closed
changes_plan,2025-01-01,2025-04-15,10,closed
changes_plan,2025-04-15,,25,open
pauses,2025-01-01,2025-04-15,10,closed
pauses,2025-05-14,,10,open
comes_back,2025-01-01,2025-04-15,10,closed
comes_back,2025-05-15,,10,open
keeps_one_of_two,2025-01-01,2025-04-15,10,closed
keeps_one_of_two,2025-02-01,,5,open
leaves_at_the_edge,2025-01-01,2025-05-01,10,closed
gave_notice,2025-01-01,2025-09-30,10,open
joins_later,2025-03-01,,10,open
"""
EVENTS = """
[sources.{0}]
role = "events"
path = "{0}.csv"
customer = "id"
time = "day"
"""
LAPSE = '[targets.lapse]\nkind = "inactivity"\nsource = "orders"\nhorizon = "1 month"\nactive_within = "1 month"\n'


def every_day(start, end, customers="abc"):
    return pd.DataFrame(
        [(who, day) for day in pd.date_range(start, end) for who in customers], columns=["id", "day"]
    )


@pytest.fixture(scope="module")
def contracts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contracts")
    crm = '[sources.crm]\nrole = "customers"\npath = "crm.csv"\ncustomer = "id"\nstable = "born"\n'
    plans = '[sources.tiers]\nrole = "customers"\npath = "tiers.csv"\ncustomer = "id"\ntime = "at"\n'
    files = {
        "contracts.csv": CONTRACT_ROWS,
        "crm.csv": "id,born,mood\nstays,1980,glad\nleaves,1990,cross\n",
        "tiers.csv": "id,at,tier\nstays,2025-02-10,tin\nstays,2025-04-01,gold\n",
    }
    build(write_project(folder, CONTRACTS + crm + plans, files), "marts.training_churn", "meta.features")
    return folder


def test_who_churns(contracts):
    assert dict(
        rows(
            contracts, "select customer_id, label from marts.training_churn where cutoff_date = '2025-03-01'"
        )
    ) == {
        "stays": 0,
        "leaves": 1,
        "changes_plan": 0,
        "pauses": 0,
        "comes_back": 1,
        "keeps_one_of_two": 0,
        "leaves_at_the_edge": 0,
        "gave_notice": 0,
    }


def test_a_label_is_unknown_until_its_window_and_grace_have_closed(contracts):
    assert rows(contracts, "select min(cutoff_date), max(cutoff_date) from marts.training_churn") == [
        (date(2025, 2, 1), date(2025, 5, 1))
    ]


def test_an_end_that_lies_ahead_reaches_no_feature(contracts):
    query = "select * exclude (customer_id, born, tier) from marts.candidates_churn where cutoff_date = '2025-04-01'"
    assert len(set(rows(contracts, f"{query} and customer_id in ('stays', 'leaves', 'gave_notice')"))) == 1


def test_a_price_rise_shows_after_it_happens(contracts):
    query = "select contracts_recurring_amount, contracts_recurring_change_3m from marts.training_churn"
    query += " where customer_id = 'changes_plan' and cutoff_date >= '2025-04-01' order by cutoff_date"
    assert rows(contracts, query) == [(10, 10), (25, 15)]


def test_attributes_are_as_they_were_before_the_cutoff(contracts):
    query = "select tier from marts.candidates_churn where customer_id = 'stays' order by cutoff_date"
    assert [tier for (tier,) in rows(contracts, query)] == [None, "tin", "tin", "gold", "gold"]


def test_undated_columns_reach_the_target_only_when_stable(contracts):
    features = dict(rows(contracts, "select feature, status from meta.features"))
    assert (features["born"], features["mood"]) == ("used", "left_out")
    assert not [name for name in features if "status" in name]
    assert rows(contracts, "select count(*) from meta.notes where note like '%left out mood%stable%'") == [
        (1,)
    ]


def test_a_partial_last_month_and_a_stray_date_never_look_like_churn(tmp_path):
    orders = pd.concat([every_day("2025-01-01", "2025-05-09"), every_day("2031-01-01", "2031-01-01", "a")])
    build(
        write_project(tmp_path, EVENTS.format("orders") + LAPSE, {"orders.csv": orders}),
        "marts.training_lapse",
    )
    assert rows(tmp_path, "select max(cutoff_date), sum(label) from marts.training_lapse") == [
        (date(2025, 4, 1), 0)
    ]
    assert rows(tmp_path, "select cutoff_date from marts.cutoffs where is_scoring") == [(date(2025, 5, 10),)]


@pytest.mark.parametrize(
    "usage",
    [
        every_day("2025-01-01", "2025-06-10"),
        pd.concat([every_day("2025-01-01", "2025-02-28"), every_day("2025-04-01", "2025-06-30")]),
        pd.concat(
            [
                every_day(f"2025-{month}-01", f"2025-{month}-01", "abcdefghijklmnopqrst")
                for month in range(1, 6)
            ]
        ),
    ],
    ids=["stopped", "a missing month", "monthly and late"],
)
def test_a_feed_that_goes_silent_fails_a_check(tmp_path, usage):
    files = {"orders.csv": every_day("2025-01-01", "2025-06-30"), "usage.csv": usage}
    config = LAPSE + EVENTS.format("orders") + EVENTS.format("usage")
    with pytest.raises(ProjectError, match=r"feed_is_not_silent.*sources\.usage\.regular"):
        build(write_project(tmp_path, config, files), "marts.training_lapse")
    build(write_project(tmp_path, config + "regular = false"), "marts.training_lapse")


def test_a_drop_in_volume_only_warns(tmp_path):
    usage = pd.concat([every_day("2025-01-01", "2025-05-31"), every_day("2025-06-01", "2025-06-30", "a")])
    files = {"orders.csv": every_day("2025-01-01", "2025-06-30"), "usage.csv": usage}
    config = LAPSE + EVENTS.format("orders") + EVENTS.format("usage")
    build(write_project(tmp_path, config, files), "marts.training_lapse")
    assert rows(tmp_path, "select check_name from meta.checks where not has_passed") == [
        ("feed_keeps_its_volume",)
    ]


def test_a_response_target_holds_subscribers_and_a_control_is_no_contact(tmp_path):
    config = CONTRACTS + EVENTS.format("orders")
    config += '[sources.offers]\nrole = "contacts"\npath = "offers.csv"\ncustomer = "id"\ntime = "day"\n'
    config += 'campaign = "name"\narm = "arm"\ncontrol = "Holdout"\n'
    config += '[targets.buys]\nkind = "response"\nsource = "orders"\nhorizon = "1 month"\nactive_within = "1 month"\n'
    files = {
        "contracts.csv": CONTRACT_ROWS,
        "orders.csv": "id,day\nstays,2025-01-01\nwalk_in,2025-05-20\nstays,2025-06-30\npauses,2025-07-01\n",
        "offers.csv": "id,day,name,arm\nleaves,2025-01-01,x,Call\n"
        "stays,2025-05-02,y,Call\npauses,2025-05-02,y,holdout\n",
    }
    build(write_project(tmp_path, config, files), "marts.training_buys")
    query = (
        "select customer_id, label, offers_count_1m from marts.training_buys where cutoff_date = '2025-06-01'"
    )
    found = {customer: tuple(rest) for customer, *rest in rows(tmp_path, query)}
    assert (found["stays"], found["pauses"], found["walk_in"]) == ((1, 1), (0, 0), (0, 0))
    assert "leaves" not in found


def test_a_fee_that_is_zeroed_on_leaving_is_a_leak_and_can_be_excluded(tmp_path):
    lines = [f"s{n},2025-01-01,,10" for n in range(60)] + [f"g{n},2025-01-01,2025-03-15,0" for n in range(30)]
    write_project(tmp_path, CONTRACTS, {"contracts.csv": "\n".join(["id,start,end,fee", *lines])})
    query = "select status from meta.features where feature = 'contracts_recurring_amount'"
    build(tmp_path, "meta.features")
    assert rows(tmp_path, query) == [("leak",)]
    build(write_project(tmp_path, CONTRACTS + 'exclude = "fee"'), "meta.features")
    assert rows(tmp_path, query) == [("left_out",)]


def test_a_customer_whose_end_arrives_late_is_never_labelled_as_staying(tmp_path):
    config = CONTRACTS.replace('amount = "fee"', 'key = "id"\narrived = "posted"')
    text = "id,start,end,posted\na,2025-01-01,,2025-01-01\na,2025-01-01,2025-03-25,2025-04-10\n"
    text += "b,2025-01-01,,2025-01-01\n"
    build(write_project(tmp_path, config, {"contracts.csv": text}), "marts.training_churn")
    query = "select month(cutoff_date), label from marts.training_churn where customer_id = 'a' order by 1"
    assert rows(tmp_path, query) == [(2, 1), (3, 1)]


def test_a_stale_extract_of_contracts_fails_a_check(tmp_path):
    starts = every_day("2025-01-01", "2025-04-30").rename(columns={"day": "start"})
    contracts = starts.assign(id=range(len(starts)), end=None, fee=10)
    with pytest.raises(ProjectError, match="feed_is_not_silent"):
        build(write_project(tmp_path, CONTRACTS, {"contracts.csv": contracts}), "marts.training_churn")


def test_labels_stop_where_their_own_source_does(tmp_path):
    config = EVENTS.format("orders") + "regular = false\n" + EVENTS.format("usage")
    config += LAPSE.replace("inactivity", "response") + 'active_in = "usage"'
    files = {
        "orders.csv": every_day("2025-01-01", "2025-04-10"),
        "usage.csv": every_day("2025-01-01", "2025-06-30"),
    }
    build(write_project(tmp_path, config, files), "marts.training_lapse")
    assert rows(tmp_path, "select max(cutoff_date), min(label) from marts.training_lapse") == [
        (date(2025, 3, 1), 1)
    ]
