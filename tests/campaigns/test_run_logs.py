from liftmart_marts.run_logs import scrub_run_logs
from liftmart_warehouse.layout import Layout


def test_only_the_logs_that_name_one_of_many_ids_are_emptied(tmp_path):
    layout = Layout.at(tmp_path)
    layout.dagster.mkdir(parents=True)
    naming = ["saw C0001234.", "id = 17", "id = 170,", "'a.b'", "zo\\u00eb@example.com"]
    others = ["saw C0001235.", "at 17:00", "id = 171", "'aXb'", "C000", "nothing"]
    for number, text in enumerate(naming + others):
        (layout.dagster / f"{number:02}.err").write_text(text)
    scrub_run_logs(layout, [*(f"C{n:07}" for n in range(0, 6000, 2)), "17", "170", "a.b", "zoë@example.com"])
    assert [path.read_text() for path in sorted(layout.dagster.iterdir())] == [""] * len(naming) + others
