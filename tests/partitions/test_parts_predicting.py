"""`predict` in parts writes the bytes that it writes for the whole file."""

import json

import polars as pl
import pytest
from parts_support import Heard, flats, write_parts
from polars.testing import assert_frame_equal

import chalklearn as ck
from chalklearn.cli import main
from chalklearn.progress import listening
from chalklearn.table.parts import finding, table
from chalklearn.workflow.partitions.predicting import predict_parts


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder, known = tmp_path_factory.mktemp("models"), flats(400)[100:340].drop_nulls("price")
    X = known["area", "age", "listed", "town"]
    ck.save(ck.LinearRegression().fit(X, known["price"]), folder / "linear")
    ck.save(ck.NaiveBayes().fit(X, known["sale"]), folder / "bayes")
    return folder


@pytest.fixture
def both(tmp_path, monkeypatch, capsysbinary, models):
    """Runs the command on the whole file, then in parts; gives each run's results."""
    monkeypatch.chdir(tmp_path)

    def run(model, *arguments, out=None):
        results = []
        for limit in (2**40, 0):
            monkeypatch.setattr(finding, "LARGE_BYTES", limit)
            monkeypatch.setattr(table, "PART_BYTES", 9000)
            written = ["--out", out] if out else []
            code = main(["predict", str(models / model), *arguments, *written, "--lang", "en"])
            printed, told = capsysbinary.readouterr()
            told = sorted(line for line in told.decode().splitlines() if not line.endswith("%"))
            results.append((code, (tmp_path / out).read_bytes() if out else printed, told))
        return results

    return run


@pytest.mark.parametrize("out", [None, "p.csv", "p.tsv"])
def test_text_is_the_same_to_the_byte(both, out):
    frame = flats(600, seed=1)
    frame[590, "ref"], frame[591, "ref"] = "late; so all\nare quoted", "=1+1"
    frame[300, "town"] = "YORK"
    frame.write_csv("t.csv")
    whole, parts = both("bayes", "t.csv", "--proba", out=out)
    assert parts == whole
    assert whole[0] == 0
    assert b'"R0x"' in whole[1]
    assert sum("Hull" in line or "YORK" in line for line in whole[2]) == 2


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_parquet_and_the_rows_outside_the_range(both, suffix):
    frame = flats(600, seed=1)
    (frame.write_csv if suffix == "csv" else frame.write_parquet)(f"t.{suffix}")
    whole, parts = both("linear", f"t.{suffix}", "--interval", out="p.parquet")
    assert_frame_equal(pl.read_parquet(parts[1]), pl.read_parquet(whole[1]), rel_tol=1e-13)
    assert parts[2] == whole[2]
    assert any("outside the training range" in line for line in whole[2])


def test_json_and_a_workbook(both):
    flats(300).write_csv("t.csv")
    whole, parts = both("bayes", "t.csv", "--json")
    assert parts == whole
    assert len(json.loads(parts[1])["predictions"]) == 300
    assert both("bayes", "t.csv", out="p.xlsx")[1][0] == 0
    assert (
        ck.read_table("p.xlsx")["predicted_sale"].to_list() == json.loads(whole[1])["predictions"]
    )


def test_only_the_whole_column_is_said_to_be_all_new(both):
    for frame, count in ((flats(1600), 0), (flats(600).with_columns(town=pl.lit("Rome")), 1)):
        frame.write_csv("t.csv")
        whole, parts = both("bayes", "t.csv")
        assert parts == whole
        assert sum("No value" in line for line in parts[2]) == count


@pytest.mark.parametrize("out", [None, "p.csv"])
def test_a_late_fault_leaves_nothing_half_written(both, out, tmp_path):
    frame = flats(600).cast({"area": pl.String})
    frame[598, "area"] = "big"
    frame.write_csv("t.csv")
    (tmp_path / "p.csv").write_bytes(b"old")
    whole, parts = both("linear", "t.csv", out=out)
    assert parts == whole
    assert parts[:2] == (2, b"old" if out else b"")
    assert "row 600 (cell C600)" in parts[2][0]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["p.csv", "t.csv"]


def test_a_lacking_column(both):
    flats(300).drop("age").write_csv("t.csv")
    whole, parts = both("linear", "t.csv")
    assert parts == whole
    assert "lacks: age" in parts[2][0]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_folder_from_python(suffix, tmp_path, models):
    frame, model = flats(), ck.load(models / "bayes")
    folder = write_parts(frame, tmp_path / "parts", suffix)
    with listening(heard := Heard()):
        assert predict_parts(model, folder, tmp_path / "p.csv") == len(frame)
    result = pl.read_csv(tmp_path / "p.csv")
    assert result["flat_id"].equals(frame["flat_id"])
    assert result["predicted_sale"].to_list() == model.predict(frame).tolist()
    assert len(heard.notices) == 1
    with pytest.raises(ck.ChalkError, match=r"p9\."):
        predict_parts(model, folder, folder / f"p9.{suffix}")
