import gzip
import io

import pytest

from astral_allennlp.sources.text_files import FileError, NotText, decode, read_lines


def lines_of(content, encoding=None, **options):
    return list(decode(io.BytesIO(content), "a.txt", encoding, **options))


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("good_lines", [0, 1, 1365, 1366, 5000])
def test_a_bad_byte_fails_its_file_with_its_line(line_end, good_lines):
    with pytest.raises(NotText, match=f"a.txt:{good_lines + 1}: this is not UTF-8 text"):
        lines_of((b"Fine" + line_end) * good_lines + b"caf\xe9 noir" + line_end)


def test_the_message_names_the_encoding_that_was_used():
    with pytest.raises(NotText, match="a.txt:2: this is not cp1252 text") as caught:
        lines_of(b"caf\xe9\n\x8d\n", "cp1252")
    assert "UTF-8" not in str(caught.value)


def test_lines_keep_their_ends_and_lose_the_byte_order_mark():
    assert lines_of("\ufeffa\r\nb\u2028c\rd".encode()) == [
        (1, "a\r\n"),
        (2, "b\u2028c\r"),
        (3, "d"),
    ]


def test_the_pieces_of_a_long_line_share_its_number():
    assert lines_of(b"abcde\nf", piece_length=4) == [(1, "abcd"), (1, "e\n"), (2, "f")]


def test_utf16_is_refused_but_a_stray_zero_among_records_is_not():
    with pytest.raises(NotText, match="a.txt:1: it has a zero byte"):
        lines_of("id,text\n".encode("utf-16-le"), allow_zeros=True)
    assert lines_of(b"a\n\0", allow_zeros=True) == [(1, "a\n"), (2, "\0")]


def test_a_gzipped_file_that_is_cut_short_is_refused(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"Fine\n")[:-9])
    with pytest.raises(FileError, match="compressed data is damaged"):
        list(read_lines(tmp_path / "a.gz"))
