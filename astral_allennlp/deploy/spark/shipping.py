"""Takes a model and its rules from the driver to the executors, and loads them there once."""

import json
import os
import re
import shutil
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from astral_allennlp.archive.encoders import ENCODERS_FOLDER
from astral_allennlp.archive.location import ModelPair, locate, paths_of
from astral_allennlp.archive.writing import write_archive
from astral_allennlp.errors import AstralError
from astral_allennlp.files import AnyPath, file_hash
from astral_allennlp.loading import StoredTagger
from astral_allennlp.tagging.rules.rule_sources import RuleSource

#: How many taggers a worker keeps in memory, for a job that uses several.
_TAGGERS_KEPT = 4


@dataclass(frozen=True)
class Shipment:
    """All that a worker needs to build a tagger. Equal shipments give the same tagger.

    Spark puts every file that it ships in one folder, and never replaces one. So each file is
    named by a hash of its content, which tells apart two models that had the same name or path.
    """

    #: One archive, or the two of `auto`.
    archive_names: tuple[str, ...]
    rules: tuple[RuleSource, ...]
    device: str
    #: The other keywords of `load`, as JSON, which unlike a dict can be the key of a cache.
    options: str

    @classmethod
    def pack(
        cls, model: AnyPath, *, device: object = "cpu", precision: str = "auto", **options: Any
    ) -> "Shipment":
        """Copies the files as they are now, so that a later change to them reaches no job."""
        for name in "n_best", "probabilities":
            if options.get(name):
                raise AstralError(f"add_entities does not take {name}: it gives only entities.")
        # Loading it here reports a mistake as one message, and not as a failure of every task.
        tagger = StoredTagger(locate(model), "cpu", precision=precision, **options)
        keywords = {**vars(tagger.options), "precision": precision}
        rules = map(RuleSource.parse, keywords.pop("rules"))
        return cls(
            # An executor would unpack a file whose name ended in `.tar.gz`, with no checks.
            tuple(_copy_for_shipping(path, "model") for path in paths_of(tagger.location)),
            tuple(map(_shipped_rules, rules)),
            str(device),
            json.dumps(keywords, sort_keys=True, default=dict),
        )

    @property
    def files_on_driver(self) -> list[Path]:
        rule_names = (each.name for each in self.rules if not each.is_bundled)
        return [Path(_outbox().name, name) for name in {*self.archive_names, *rule_names}]


@lru_cache(maxsize=_TAGGERS_KEPT)
def load_once(shipment: Shipment, folder: str) -> StoredTagger:
    """`folder` is where Spark has put the files on this machine."""
    # Spark limits torch's and NumPy's threads through OMP_NUM_THREADS, but not the tokenizer's.
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    paths = [Path(folder, name) for name in shipment.archive_names]
    return StoredTagger(
        ModelPair(*paths) if len(paths) > 1 else paths[0],
        shipment.device,
        rules=[str(each.moved_to(Path(folder, each.name))) for each in shipment.rules],
        **json.loads(shipment.options),
    )


@cache
def _outbox() -> "TemporaryDirectory[str]":
    """It lasts as long as the driver, from which an executor that starts late fetches the files."""
    return TemporaryDirectory(prefix="astral-spark-")


def _shipped_rules(source: RuleSource) -> RuleSource:
    if source.is_bundled:
        return source
    file = source.find_file()
    return source.moved_to(_copy_for_shipping(file, file.name))


def _copy_for_shipping(source: Path, name: str) -> str:
    """Returns the copy's name, which ends in `name`. A model's folder becomes an archive."""
    with TemporaryDirectory(dir=_outbox().name) as scratch:
        copy = Path(scratch, "copy")
        if source.is_dir():
            write_archive(source, copy, include=[ENCODERS_FOLDER])
        else:
            shutil.copyfile(source, copy)
        # Spark reads a path as a URL, in which a space or a `#` has a meaning.
        name = f"astral-{file_hash(copy)[:32]}-{re.sub('[^A-Za-z0-9.]', '_', name)}"
        copy.replace(Path(_outbox().name, name))
    return name
