import pyarrow
import pyarrow.parquet

from astral_allennlp.sources.parquet import read_parquet


def test_two_columns_of_one_name_are_both_read(tmp_path):
    table = pyarrow.table([["Ana"], [1], ["b"]], ["text", "note", "note"])
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    (row,) = read_parquet(tmp_path / "a.parquet", ["text"])
    assert row.cells == {"text": "Ana", "note": 1, "note.1": "b"}
