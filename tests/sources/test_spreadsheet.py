import io

import openpyxl
import pytest

from astral_allennlp.errors import AstralError
from astral_allennlp.sources.spreadsheet import write_table


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers():
    row = ["=1+1", "007", "https://example.org", "é\n王", 3, 0.5]
    write_table(file := io.BytesIO(), [list("abcdef"), row], "xlsx")
    cells = openpyxl.load_workbook(file).active[2]
    assert [cell.value for cell in cells] == row
    assert "".join(cell.data_type for cell in cells) == "ssssnn"


def test_a_cell_that_a_workbook_would_cut_short_is_refused():
    with pytest.raises(AstralError, match="32,767 characters, and one in row 2 has more"):
        write_table(io.BytesIO(), [["text"], ["x" * 32_768]], "xlsx")
