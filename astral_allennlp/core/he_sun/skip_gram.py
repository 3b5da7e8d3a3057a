"""Skip-gram vectors from unlabelled Chinese text of any size."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from astral_allennlp.core.he_sun.skip_gram_settings import SkipGram
from astral_allennlp.core.he_sun.unit_file import Vectors, write_vectors
from astral_allennlp.errors import AstralError, import_extra
from astral_allennlp.files import refuse_to_overwrite, refuse_to_replace
from astral_allennlp.messages import progress
from astral_allennlp.sources.text_files import decode, open_bytes
from astral_allennlp.text.chinese import PRETRAINED_UNITS, units

# gensim would cut a longer post short, so a longer line is read in pieces.
_MAX_POST_LENGTH = 10_000
_WINDOW = 3
# Past this many distinct units the rarest are forgotten, which keeps counting within about 1 GB.
_MAX_COUNTED_UNITS = 10_000_000


def pretrain_vectors(
    text: Path, out: Path, settings: SkipGram, encoding: str = "utf-8", force: bool = False
) -> dict[str, Vectors]:
    """Reads `text`, a post a line, and writes every kind of unit's vectors to `out`."""
    word2vec = import_extra("gensim.models", "chinese").Word2Vec
    if not text.is_file():
        raise AstralError(f"{text}: there is no such file")
    if out.is_dir():
        raise AstralError(f"{out} is a folder; name a new file")
    refuse_to_overwrite(out, [text])
    refuse_to_replace(out, force)
    out.parent.mkdir(parents=True, exist_ok=True)
    tables = {}
    # Beside the output, since the system's temporary folder is often small or held in memory.
    with TemporaryDirectory(dir=out.parent, prefix=".pretraining-") as scratch:
        posts = _segment(text, encoding, Path(scratch))
        for kind in PRETRAINED_UNITS:
            model = word2vec(
                sg=1,
                window=_WINDOW,
                vector_size=settings.dim,
                min_count=settings.min_count,
                max_vocab_size=_MAX_COUNTED_UNITS,
                max_final_vocab=settings.most_units,
                workers=settings.workers,
                seed=settings.seed,
            )
            with progress(kind, "posts", total=posts * (1 + settings.epochs)) as bar:
                corpus = _Corpus(Path(scratch, kind), bar)
                model.build_vocab(corpus)
                if not len(model.wv):
                    raise AstralError(
                        f"{text} is too short to pretrain on: none of its {kind} units occurs "
                        f"{settings.min_count} times"
                    )
                model.train(corpus, total_examples=posts, epochs=settings.epochs)
            tables[kind] = Vectors(model.wv.index_to_key, model.wv.vectors)
    write_vectors(tables, out)
    return tables


@dataclass(frozen=True)
class _Corpus:
    """A file of units, which gensim reads once to count and once an epoch."""

    path: Path
    bar: Any

    def __iter__(self) -> Iterator[list[str]]:
        with self.path.open(encoding="utf-8") as lines:
            for line in lines:
                self.bar.update()
                yield line.split()


def _segment(text: Path, encoding: str, scratch: Path) -> int:
    """Writes a file of each kind of unit, so that Jieba runs only once. Returns the post count."""
    posts = 0
    with ExitStack() as stack:
        files = {
            kind: stack.enter_context((scratch / kind).open("w", encoding="utf-8"))
            for kind in PRETRAINED_UNITS
        }
        for post in progress("segmenting", "posts", _read_posts(text, encoding)):
            posts += 1
            for kind, file in files.items():
                print(" ".join(units(post, kind)), file=file)
    return posts


def _read_posts(text: Path, encoding: str) -> Iterator[str]:
    """Each post without its whitespace, as a tagger of characters sees it."""
    lines = decode(
        open_bytes(text), text, encoding, piece_length=_MAX_POST_LENGTH, allow_zeros=True
    )
    return filter(None, ("".join(line.lstrip("\ufeff").split()) for _, line in lines))
