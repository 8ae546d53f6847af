"""The page that describes a table."""

import json

from chalklearn.language import to_words
from chalklearn.table.summary import column_summaries, describe_table

TEXT = "size,day,ok,blank\n1,2026-03-04,yes,\n2,,Yes,\nNA,2026-01-31,no,\n6,2026-03-04,yes,\n"


def test_summaries_are_plain_json(desk):
    size, day, ok, blank = json.loads(json.dumps(column_summaries(desk.load(TEXT).frame)))
    counts = {"missing": 1, "distinct": 3}
    assert size == {"name": "size", "kind": "numeric", **counts, "min": 1, "max": 6, "mean": 3}
    assert (day["kind"], day["min"], day["max"]) == ("date", "2026-01-31", "2026-03-04")
    assert ok["commonest"] == [{"value": "yes", "count": 3}, {"value": "no", "count": 1}]
    assert (blank["missing"], blank["commonest"]) == (4, [])


def test_the_page(desk):
    page = describe_table(desk.load(TEXT), "t.csv")
    assert to_words(page.blocks[0].text, "en") == "The table has 4 rows and 4 columns."
    size, _, ok, _ = page.find("columns").rows
    assert [to_words(cell, "en") for cell in size] == [
        "size",
        "numbers",
        "1",
        "3",
        "1 to 6, mean 3",
    ]
    assert to_words(ok[-1], "zh") == "yes（3）、no（1）"
    said = {to_words(line.text, "en"): line.tone for line in page.find("reading").blocks}
    assert said["In “size”, these were read as missing: NA."] == "plain"
    assert list(said.values()).count("notice") == 1
