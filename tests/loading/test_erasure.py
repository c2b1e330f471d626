import hashlib

import duckdb

from liftmart_warehouse.loading import erase_customers


def stored_cells(shop):
    """Read through Parquet's compression, which would hide a value from a search of the bytes."""
    return str([duckdb.read_parquet(str(path)).fetchall() for path in shop.project.layout.raw.rglob("*.*")])


def test_an_erased_customer_leaves_every_load_and_never_returns(shop):
    shop.configure(max_rejected_share=1)
    rows = [
        "90210.0,2024-01-05,1",
        "b,2024-01-06,2",
        ",2024-01-07,3",
        "90210,never,4",
        "90210,short",
        "b,short",
    ]
    shop.save("01.csv", *rows)
    shop.load()
    shop.save("01.csv", *rows, "90210,2024-01-08,5")
    shop.save("02.csv", "b,2024-02-01,6")
    version = shop.load().version
    assert "90210" in stored_cells(shop)

    assert erase_customers(shop.db, shop.project, [" 90210.0"]) == {"orders": 2}
    salt = shop.query("select salt from history.secrets")[0][0]
    assert shop.query("from history.erased") == [(hashlib.sha256(f"{salt}90210".encode()).hexdigest(),)]
    assert shop.query("select _line, amount from raw.orders order by amount") == [(3, 2), (4, 3), (2, 6)]
    assert shop.load().version != version

    shop.save("03.csv", "90210,2024-03-01,7", "90210,short", "b,2024-03-02,8")
    shop.configure(max_rejected_share=1, measures=["Amount"])
    loaded = shop.load()
    assert (loaded.rows_read, loaded.rows_loaded, shop.values()) == (11, 4, [2, 3, 6, 8])
    assert "90210" not in stored_cells(shop)
    assert shop.query("select distinct line_text from history.rejects where line_text is not null") == [
        ("b,short",)
    ]
    assert not list(shop.project.layout.scratch.glob("*/*"))


def test_erasure_reaches_a_source_that_left_the_configuration_and_may_empty_it(shop):
    shop.save("01.csv", "gone,2024-01-05,1")
    shop.load()
    shop.configure("other")
    assert erase_customers(shop.db, shop.project, ["gone"]) == {"orders": 1}
    assert "gone" not in stored_cells(shop)
    shop.configure(measures=["Amount"])
    shop.delete("01.csv")
    shop.save("02.csv", "b,2024-02-05,2")
    shop.load()
    assert shop.values() == [2]
