"""Has a teacher label text, and keeps its answers so that it never tags a passage twice."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from more_itertools import split_into

from astral_allennlp import __version__
from astral_allennlp.archive.manifest import read_manifest
from astral_allennlp.archive.writing import find_weights
from astral_allennlp.cache import cache_folder
from astral_allennlp.corpus.counting import count_words
from astral_allennlp.corpus.schemes import decode
from astral_allennlp.errors import AstralError
from astral_allennlp.files import file_hash
from astral_allennlp.loading import StoredTagger
from astral_allennlp.messages import progress
from astral_allennlp.tagging.batching import in_batches
from astral_allennlp.tagging.tagger import Tagger
from astral_allennlp.text.document import Document, Sentence

#: Raise this when the table, or the way that its labels are computed, changes.
FORMAT_VERSION = 2
# The answers are saved after about this many words, which is all that a stopped run loses.
_BATCH_WORDS = 3000


def label(tagger: Tagger, documents: Sequence[Document]) -> list[Document]:
    """The documents with the outermost entities that the tagger finds, in place of their own."""
    results = tagger.tag([Document.from_words(_words(each)) for each in documents])
    return [_with_tags(each, result.tags) for each, result in zip(documents, results, strict=True)]


class TeacherLabels:
    """Each teacher has a SQLite file in the cache, which holds tags and only a hash of the text."""

    def __init__(self, teacher: StoredTagger, precision: str) -> None:
        self._teacher = teacher
        digest = sha256(f"{__version__} {precision}".encode())
        digest.update(read_manifest(teacher.path).to_json().encode())  # for its thresholds
        weights = find_weights(teacher.path) if teacher.path.is_dir() else teacher.path
        digest.update(file_hash(weights).encode())
        self._path = cache_folder() / "labels" / f"v{FORMAT_VERSION}-{digest.hexdigest()[:20]}"

    def missing(self, documents: Sequence[Document]) -> list[Document]:
        """The documents that the teacher has yet to tag."""
        with _database(self._path) as database:
            return [each for each in documents if _stored_tags(database, each) is None]

    def label(self, documents: Sequence[Document]) -> list[Document]:
        """The documents with the teacher's entities. It tags only those that are not cached."""
        missing = self.missing(documents)
        with (
            _database(self._path) as database,
            progress("tagging", "words", total=count_words(missing)) as bar,
        ):
            for batch in in_batches(missing, _BATCH_WORDS):
                results = self._teacher.tag([Document.from_words(_words(each)) for each in batch])
                rows = zip(map(_key, batch), (json.dumps(r.tags) for r in results), strict=True)
                with database:
                    database.executemany("INSERT OR REPLACE INTO tags VALUES (?, ?)", rows)
                bar.update(count_words(batch))
            return [_with_tags(each, _stored_tags(database, each) or ()) for each in documents]


@contextmanager
def _database(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS tags (key BLOB PRIMARY KEY, tags TEXT)")
            yield database
    except (sqlite3.Error, OSError) as error:
        raise AstralError(
            f"Could not use the teacher's labels in {path}: {error}. "
            "Set ASTRAL_CACHE to another folder, or empty this one with `astral cache --clear`."
        ) from error


def _stored_tags(database: sqlite3.Connection, document: Document) -> list[str] | None:
    row = database.execute("SELECT tags FROM tags WHERE key = ?", [_key(document)]).fetchone()
    return json.loads(row[0]) if row else None


def _key(document: Document) -> bytes:
    return sha256(json.dumps(_words(document)).encode()).digest()


def _words(document: Document) -> list[tuple[str, ...]]:
    return [sentence.words for sentence in document.sentences]


def _with_tags(document: Document, tags: Sequence[str]) -> Document:
    parts = split_into(tags, [len(sentence.words) for sentence in document.sentences])
    sentences = (
        Sentence(sentence.words, decode(own), sentence.offsets)
        for sentence, own in zip(document.sentences, parts, strict=True)
    )
    return replace(document, sentences=tuple(sentences))
