"""Decides which column holds the words, which the tags, and which number the sentences."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise

from astral_allennlp.corpus.formats.columns.header import columns_meaning
from astral_allennlp.corpus.formats.columns.layers import are_layers, may_be_layers
from astral_allennlp.corpus.formats.columns.rows import usual_width
from astral_allennlp.corpus.parsing.source import Source
from astral_allennlp.corpus.parsing.tagged import (
    is_clear_tag,
    may_be_outside,
    normalise_tag,
    prefix_first,
)
from astral_allennlp.errors import quote
from astral_allennlp.sources.rows import Row

# CoNLL-2000's phrase types, whose tags look like entity tags.
_CHUNKS = {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP"}
_INDEX = re.compile(r"\d+([-.]\d+)?(E\+\d+)?")


@dataclass(frozen=True)
class ColumnLayout:
    """Columns count from 0."""

    width: int
    word: int
    tag: int
    #: Further columns of tags, which hold nested entities.
    nested: tuple[int, ...]
    #: A change in one of these columns starts a sentence, or a document.
    sentence_ids: tuple[int, ...]
    document_ids: tuple[int, ...]
    #: These columns number the words of each sentence.
    indices: tuple[int, ...]


def find_layout(source: Source, names: list[str], rows: list[Row]) -> ColumnLayout:
    """`rows` are those that hold words; `names` is the header, or empty."""
    width = max(usual_width(rows), 2)
    # A spreadsheet keeps a column that is mostly empty, and so does its header.
    if len(names) > width and all(len(row.cells) >= len(names) for row in rows):
        width = len(names)
    names = names[:width]
    whole = [row.cells for row in rows if len(row.cells) >= width]
    if not whole:
        raise source.error(rows[0].line, "there is only one column; expected a word and its tag")
    columns = [[cells[i] for cells in whole] for i in range(width)]

    word = given_column(source, source.options.word_column, names, width)
    tag = given_column(source, source.options.tag_column, names, width)
    nested: list[int] = []
    if tag is None:
        tag, *nested = _find_tags(source, rows[0].line, names, columns, word)
    documents = columns_meaning("document", names)
    sentences = columns_meaning("sentence", names)
    if word is None:
        named = columns_meaning("word", names) + columns_meaning("text", names)
        others = [i for i in range(width) if i != tag and i not in nested] or nested
        free = (i for i in others if i not in documents + sentences and _may_be_words(columns[i]))
        word = next((i for i in named if i != tag), next(free, others[0]))
    if word == tag:
        raise source.error(None, f"column {tag + 1} cannot hold both the word and the tag")
    if not any(columns[word]):
        raise source.error(
            rows[0].line, f"column {word + 1}, which should hold the words, is empty"
        )
    if _is_tags(columns[word]) and source.options.word_column is None and not names:
        raise source.error(rows[0].line, "no column holds the words; there are only tags")
    if len(whole) > 2 and _is_index(columns[word]) and source.options.word_column is None:
        advice = "name the column of words with the `word_column` option (--word-column)"
        raise source.error(rows[0].line, f"column {word + 1} holds numbers, not words; {advice}")

    spare = [i for i in range(width) if i not in (word, tag, *nested)]
    if not sentences:
        sentences = [i for i in spare if _is_id(columns[i], leading=i < word)]
    leading = [i for i in spare if i < word and i not in documents + sentences]
    return ColumnLayout(
        width,
        word,
        tag,
        tuple(i for i in nested if i != word),
        tuple(i for i in sentences if i in spare),
        tuple(i for i in documents if i in spare),
        tuple(i for i in leading if _counts_words(columns[i])),
    )


def given_column(
    source: Source, column: int | str | None, names: list[str], width: int
) -> int | None:
    """The column that an option names, by its header or by its number from 1."""
    if column is None:
        return None
    lowered = [name.lower() for name in names]
    if str(column).lower() in lowered:
        return lowered.index(str(column).lower())
    if re.fullmatch(r"-?[0-9]{1,9}", str(column)) and 1 <= abs(int(column)) <= width:
        return int(column) - 1 if int(column) > 0 else width + int(column)
    named = f" ({', '.join(names)})" if names else ""
    raise source.error(None, f"there is no column {quote(column)}; they are 1 to {width}{named}")


def _find_tags(
    source: Source, line: int, names: list[str], columns: list[list[str]], word: int | None
) -> list[int]:
    """The column of tags, followed by any that hold nested entities."""
    counts = {i: _count_cells(column) for i, column in enumerate(columns) if i != word}
    types = {i: {c[2:] for c in counts[i] if is_clear_tag(c) and c != "O"} for i in counts}
    likely = _likely_tag_columns(source, counts, types)
    named = [i for i in columns_meaning("tag", names) if i in counts]
    inner = [i for i in columns_meaning("nested", names) if i in counts]
    likely = [i for i in likely if i not in inner] or likely
    clear = [i for i in likely if types[i] or "O" in counts[i]]
    likely = [i for i in likely if i in named] or clear or named[-1:] or likely
    if not likely:
        raise source.error(
            line,
            "no column holds tags such as O and B-PER; if one does, name it with the "
            "`tag_column` option (--tag-column)",
        )
    inner = [i for i in inner if i not in likely]
    advice = "choose one with the `tag_column` option (--tag-column)"
    may_nest = len(likely) > 1 and not columns_meaning("compared", names)
    for order in (likely, likely[::-1]) if may_nest else ():
        is_expected = source.gold_layers == tuple(i + 1 for i in order + inner)
        if (may_be_layers if is_expected else are_layers)([columns[i] for i in order]):
            others = ", ".join(str(i + 1) for i in order[1:])
            message = f"column {order[0] + 1} was read as the tags, and {others}"
            source.warn(line, f"{message} as nested entities; {advice}")
            return order + inner
    # conlleval's files end with the prediction. Files with numbered rows put the main tags first.
    chosen = likely[0] if _is_index(columns[0]) and not names else likely[-1]
    if rivals := [str(i + 1) for i in likely if i != chosen and types[i]]:
        message = f"column {chosen + 1} was read as the tags, but column {' or '.join(rivals)}"
        source.warn(line, f"{message} could be; {advice}")
    return [chosen, *inner]


def _likely_tag_columns(
    source: Source, counts: dict[int, Counter[str]], types: dict[int, set[str]]
) -> list[int]:
    """The columns that mostly hold entity tags, or else the last one that could hold them."""

    def is_mostly_tags(i: int) -> bool:
        return (
            2 * sum(n for cell, n in counts[i].items() if normalise_tag(cell)) > counts[i].total()
        )

    def has_outside_tag(i: int) -> bool:
        """O anywhere, or a substitute such as OTHER as the commonest of several values."""
        top = max(counts[i].values())
        commonest = [cell for cell, n in counts[i].items() if n == top and len(counts[i]) > 1]
        if "O" in counts[i] or source.options.outside in counts[i]:
            return True
        if any(may_be_outside(source, cell) for cell in commonest if cell not in "-_"):
            return True
        return any(cell.isupper() and may_be_outside(source, cell) for cell in counts[i])

    mostly = list(filter(is_mostly_tags, counts))
    chunks = [i for i in mostly if types[i] and types[i] <= _CHUNKS]
    likely = [i for i in mostly if i not in chunks] or [i for i in chunks if i == max(counts)]
    # Words such as `I` and `?` look like tags too, so columns with clearer ones are preferred.
    if clear := [i for i in likely if types[i] or "O" in counts[i]]:
        return clear
    typed = [i for i in counts if i and i not in chunks and types[i] and has_outside_tag(i)]
    numbered = [i for i in counts if i and all(cell.isdigit() for cell in counts[i])]
    sparse = [i for i in counts if i not in chunks and (types[i] or i and has_outside_tag(i))]
    likely = [i for i in likely if set(counts[i]) != {"I"}]
    return typed[-1:] or likely or (numbered or sparse)[-1:]


def _count_cells(column: list[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for cell, count in Counter(column).items():
        counts[prefix_first(cell)] += count
    return counts


def _may_be_words(column: list[str]) -> bool:
    is_numbering = _is_index(column) or _is_id(column, leading=True)
    return any(column) and not is_numbering and not _is_tags(column)


def _is_tags(column: list[str]) -> bool:
    return len(column) > 2 and all(map(is_clear_tag, column))


def _is_index(column: list[str]) -> bool:
    sample = column[:1000]
    numbers = sum(bool(_INDEX.fullmatch(cell)) for cell in sample)
    return numbers >= 0.9 * len(sample) and (len(column) > 2 or column[0] in ("0", "1"))


def _counts_words(column: list[str]) -> bool:
    return _is_index(column) and not _is_id(column, leading=True)


def _is_id(column: list[str], leading: bool) -> bool:
    """Whether a column keeps one value through a sentence, or has it on the first row only."""
    stays = sum(cell in ("", previous) for previous, cell in pairwise(column))
    runs = [cell for cell, _ in groupby(filter(None, column))]
    if not stays or not column[0]:
        return False
    numbered = all(re.search(r"[0-9]", cell) for cell in runs)
    if not leading:
        numbered = numbered and not any("." in cell for cell in runs)
        return numbered and 1 < len(runs) == len(set(runs)) and stays >= len(runs)
    return 2 * stays >= len(runs) - 1 if numbered else stays > 4 * len(runs)
