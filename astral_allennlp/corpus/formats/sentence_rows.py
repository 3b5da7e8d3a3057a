"""A sentence on each row, with its words in one cell and its tags in another."""

from collections.abc import Sequence
from dataclasses import replace

from astral_allennlp.corpus.formats import tokens
from astral_allennlp.corpus.parsing.source import Contents, Source
from astral_allennlp.corpus.records.cells import find_words, split_tags, split_words
from astral_allennlp.corpus.records.record import FileRecord
from astral_allennlp.corpus.records.span_lists import are_spans

# Columns of other kinds of tag, which are read only if `tag_column` names them.
_NOT_ENTITIES = ("pos", "chunk", "box", "mask", "_ids")
_MAX_KEYS = 50


def matches(source: Source, record: FileRecord) -> bool:
    return not any(map(are_spans, record.values.values())) and bool(_keys(source, record))


def read(source: Source, records: Sequence[FileRecord]) -> Contents:
    keys = next(filter(None, (_keys(source, record) for record in records)), None)
    if keys is None:
        raise source.error(records[0].line, "no row holds a sentence and a tag for each word")
    word_key, tag_key = keys
    as_lists = []
    for record in records:
        tags = split_tags(record.values.get(tag_key))
        words = split_words(record.values.get(word_key), tags)
        as_lists.append(replace(record, values={**record.values, word_key: words, tag_key: tags}))
    return tokens.read_lists(source, as_lists, lambda record: keys)


def _keys(source: Source, record: FileRecord) -> tuple[str, str] | None:
    """The keys of the words and of the tags. The usual names are tried first."""

    def candidates(given: object, usual: Sequence[str]) -> list[str]:
        others = [key for key in record.values if not any(n in key.lower() for n in _NOT_ENTITIES)]
        names = [given] if given else [*usual, *others[:_MAX_KEYS]]
        return list(dict.fromkeys(filter(None, map(record.key, names))))

    word_keys = candidates(source.options.word_column, tokens.WORD_KEYS)
    for tag_key in candidates(source.options.tag_column, tokens.TAG_KEYS):
        others = {key: record.values[key] for key in word_keys if key != tag_key}
        if word_key := find_words(source, record.values[tag_key], others):
            return word_key, tag_key
    return None
