"""The same rows in other bytes are treated as a copy is."""

import gzip

import pytest

from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.loading import erase_customers

JANUARY = "Customer,Day,Amount\né,2024-01-05,1.5\nb,2024-01-20,2\nb,2024-01-20,2\n"
WINDOWS = JANUARY.replace("\n", "\r\n").encode()
AMOUNTS = [1.5, 2, 2]
SAVED_AGAIN = {
    "line endings": WINDOWS,
    "mark": JANUARY.encode("utf-8-sig"),
    "utf-16": JANUARY.encode("utf-16"),
    "windows-1252": JANUARY.encode("cp1252"),
    "gzip": gzip.compress(WINDOWS),
    "sorted": "amount;day;customer\n2;20.01.2024;b\n2;20.01.2024;b\n1,50;05.01.2024;é\n".encode(),
}


def put(shop, name, content=JANUARY):
    (shop.root / "raw" / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def files(shop):
    return set(shop.values("_file"))


@pytest.mark.parametrize("form", SAVED_AGAIN)
def test_rows_saved_again_are_not_loaded_twice(shop, form):
    put(shop, "01.csv")
    shop.load()
    put(shop, "01 again.csv", SAVED_AGAIN[form])
    assert shop.load().notes == ["raw/01 again.csv is a copy of raw/01.csv, and was not loaded again."]
    assert shop.values() == AMOUNTS
    shop.save("02.csv", "c,2024-02-01,7")
    later = shop.load()
    assert (later.files_read, later.notes, shop.values()) == (1, [], [*AMOUNTS, 7])


@pytest.mark.parametrize("together", [True, False])
def test_the_shortest_name_holds_the_rows_and_hands_them_on(shop, together):
    put(shop, "01 again.csv", WINDOWS)
    if not together:
        shop.load()
    put(shop, "01.csv")
    shop.load()
    assert (files(shop), shop.values()) == ({"raw/01.csv"}, AMOUNTS)
    shop.delete("01.csv")
    shop.load()
    assert (files(shop), shop.values()) == ({"raw/01 again.csv"}, AMOUNTS)


def test_a_file_that_is_saved_under_a_new_name_can_then_be_corrected(shop):
    put(shop, "01.csv")
    shop.load()
    shop.delete("01.csv")
    put(shop, "january.csv", WINDOWS)
    shop.load()
    put(shop, "january.csv", JANUARY.replace("1.5", "9"))
    shop.load()
    assert shop.values() == [2, 2, 9]


def test_a_file_that_is_archived_as_it_is_overwritten_can_then_be_corrected(shop):
    shop.configure(overwritten="append")
    put(shop, "latest.csv")
    shop.load()
    put(shop, "january.csv", WINDOWS)
    shop.save("latest.csv", "c,2024-02-01,7")
    shop.load()
    assert shop.values() == [*AMOUNTS, 7]
    put(shop, "january.csv", JANUARY.replace("1.5", "9"))
    shop.load()
    assert shop.values() == [2, 2, 7, 9]


def test_a_copy_of_a_file_that_has_since_changed_is_named(shop):
    put(shop, "01.csv")
    put(shop, "01 again.csv", WINDOWS)
    shop.load()
    put(shop, "01.csv", JANUARY.replace("1.5", "9"))
    assert "raw/01 again.csv is a copy of what raw/01.csv held before" in shop.load().notes[0]


def test_a_period_is_not_lost_when_a_known_copy_overwrites_it(shop):
    put(shop, "01.csv")
    put(shop, "01 again.csv", WINDOWS)
    shop.save("latest.csv", "c,2024-02-01,7")
    shop.load()
    put(shop, "latest.csv", WINDOWS)
    with pytest.raises(ProjectError, match="overwritten with another period"):
        shop.load()


def test_files_that_differ_only_in_who_has_which_value_are_both_loaded(shop):
    shop.save("a.csv", "a,2024-01-05,1", "b,2024-01-05,2")
    shop.save("b.csv", "a,2024-01-05,2", "b,2024-01-05,1")
    shop.load()
    assert shop.values() == [1, 1, 2, 2]


def test_under_a_key_another_order_is_another_file(shop):
    shop.configure(key=["Customer"])
    shop.save("a.csv", "a,2024-01-05,1", "a,2024-01-05,2")
    shop.save("b.csv", "a,2024-01-05,2", "a,2024-01-05,1")
    shop.save("c.csv", "a,2024-01-05,1", "", "a,2024-01-05,2")
    shop.load()
    assert files(shop) == {"raw/a.csv", "raw/b.csv"}


def test_new_settings_can_tell_twins_apart(shop):
    shop.save("a.csv", "a,2024-01-05,1.5")
    shop.save("b.csv", "a,2024-01-05,1.50")
    shop.load()
    assert files(shop) == {"raw/a.csv"}
    shop.configure(types={"Amount": "text"})
    shop.load()
    assert shop.values() == ["1.5", "1.50"]


def test_a_copy_is_known_after_a_customer_was_erased(shop):
    put(shop, "01.csv")
    shop.load()
    erase_customers(shop.db, shop.project, ["b"])
    put(shop, "01 again.csv", WINDOWS)
    shop.load()
    assert shop.values() == [1.5]
