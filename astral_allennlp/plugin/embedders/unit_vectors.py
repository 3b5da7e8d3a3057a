"""Turns a config's `pretrained_file` into vectors, pretraining them if need be."""

from pathlib import Path

from filelock import FileLock

from astral_allennlp.cache import cache_folder
from astral_allennlp.core.he_sun.skip_gram import pretrain_vectors
from astral_allennlp.core.he_sun.skip_gram_settings import SkipGram
from astral_allennlp.core.he_sun.unit_file import FORMAT_VERSION, Vectors, read_vectors
from astral_allennlp.errors import AstralError
from astral_allennlp.files import file_hash
from astral_allennlp.messages import log
from astral_allennlp.text.chinese import PRETRAINED_UNITS

_TEXT_NAMES = ("unlabelled.txt", "unlabelled.txt.gz", "unlabeled.txt", "unlabeled.txt.gz")


def find_vectors(source: str, unit: str, dim: int) -> Vectors | None:
    """`source` is a file of vectors, or `FOLDER::unlabelled`, whose text may be missing."""
    if unit not in PRETRAINED_UNITS:
        raise AstralError(f"{unit} have no pretrained vectors; leave out their `pretrained_file`")
    path = Path(source.removesuffix("::unlabelled")).expanduser()
    if source.endswith("::unlabelled"):
        beside = sorted(path.iterdir()) if path.is_dir() else []
        text = next((file for file in beside if file.name.lower() in _TEXT_NAMES), None)
        if text is None:
            log.warning(
                f"{unit}: no vectors are pretrained, as the data folder has no unlabelled.txt "
                "or unlabelled.txt.gz. They are learned from the labelled text alone."
            )
            return None
        path = _pretrained(text, SkipGram(dim))
    vectors = read_vectors(path, unit)
    if (width := vectors.rows.shape[1]) != dim:
        raise AstralError(f"{path}: its vectors are {width} wide, but `embedding_dim` is {dim}")
    log.info(f"{unit}: {len(vectors.units):,} pretrained vectors from {path}")
    return vectors


def _pretrained(text: Path, settings: SkipGram) -> Path:
    digest = file_hash(text, f"{FORMAT_VERSION} {settings}")
    path = cache_folder() / "vectors" / f"{digest[:32]}.npz"
    path.parent.mkdir(parents=True, exist_ok=True)
    # Runs that start together wait for one of them to do the work.
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            log.info("Pretraining vectors on %s. Later runs take them from the cache.", text)
            pretrain_vectors(text, path, settings)
    return path
