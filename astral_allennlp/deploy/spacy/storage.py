"""The files of the spaCy component: its model and its rules, wherever they are kept."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from astral_allennlp.archive.location import (
    ARCHIVE_NAME,
    AUTO,
    ModelPair,
    find_model,
    locate,
    paths_of,
    shipped_models,
)
from astral_allennlp.deploy.export import export_model
from astral_allennlp.errors import check_version
from astral_allennlp.files import GZIP_MAGIC, atomic_write
from astral_allennlp.loading import for_language
from astral_allennlp.tagging.rules.rule_sources import RuleSource

#: Version 1 was the archive alone, with no index. In version 2, each of the index's values was
#: a file's name; now it may be anything that `--rules` takes.
_FORMAT_VERSION = 3
_INDEX_NAME = "component.json"
#: `auto`'s model for other languages. Its model for English has the usual name.
_OTHER_ARCHIVE = "other-languages.tar.gz"


@dataclass(frozen=True)
class ComponentFiles:
    model: Path | ModelPair
    #: For each name in the `rules` setting, the same rules where their file is now.
    rules: Mapping[str, str]

    @classmethod
    def from_settings(
        cls, model: str, rules: Sequence[str], language: str | None
    ) -> "ComponentFiles":
        # `locate` knows a run's folder from a folder of texts that happens to be called `en`.
        found = locate(model) if model in (AUTO, *shipped_models()) else Path(_absolute_path(model))
        return cls(for_language(found, language), {name: _absolute(name) for name in rules})

    @classmethod
    def from_folder(cls, folder: Path, rules: Sequence[str] | None) -> "ComponentFiles":
        """What `save` wrote. Without a `rules` setting, all the saved rule files apply.

        A name in `rules` that was not saved comes from an override of the pipeline's config.
        """
        folder = folder.absolute()
        saved, index = {}, {}
        if (index_path := folder / _INDEX_NAME).exists():
            index = json.loads(index_path.read_bytes())
            check_version("The spaCy pipeline", index["format_version"], _FORMAT_VERSION)
            for name, written in index["rules"].items():
                source = RuleSource.parse(written)
                saved[name] = str(source.moved_to(folder / Path(source.name).name))
        names = saved if rules is None else rules
        archive = folder / ARCHIVE_NAME
        model = ModelPair(archive, folder / _OTHER_ARCHIVE) if index.get("auto") else archive
        return cls(model, {n: saved.get(n) or _absolute(n) for n in names})

    def save(self, folder: Path) -> None:
        """Copies the model with its encoder, and the rules, so that the folder works anywhere.

        `auto`'s second model goes without its encoder, which users of English would never need.
        """
        pair = self.model if isinstance(self.model, ModelPair) else None
        model, target = find_model(paths_of(self.model)[0]), folder / ARCHIVE_NAME
        # All are read before any is written, since they may be this folder's own files.
        contents, index = {}, {}
        for number, (name, written) in enumerate(self.rules.items()):
            source = RuleSource.parse(written)
            copy = f"rules-{number}{''.join(Path(source.name).suffixes[-2:])}"
            index[name] = str(source.moved_to(copy))
            if not source.is_bundled:
                contents[copy] = source.find_file().read_bytes()
        if pair:
            contents[_OTHER_ARCHIVE] = pair.other.read_bytes()
        stamped = {"format_version": _FORMAT_VERSION, "rules": index, "auto": bool(pair)}
        contents[_INDEX_NAME] = json.dumps(stamped).encode()
        if not (target.exists() and target.samefile(model)):
            export_model(model, target)
        for name, content in contents.items():
            with atomic_write(folder / name) as temporary:
                temporary.write_bytes(content)

    def to_bytes(self) -> bytes:
        import srsly

        with TemporaryDirectory() as folder:
            self.save(Path(folder))
            return srsly.msgpack_dumps({f.name: f.read_bytes() for f in Path(folder).iterdir()})


@contextmanager
def unpacked_bytes(data: bytes, rules: Sequence[str] | None) -> Iterator[ComponentFiles]:
    """The files that `to_bytes` packed, in a temporary folder."""
    import srsly

    contents = {ARCHIVE_NAME: data} if data.startswith(GZIP_MAGIC) else srsly.msgpack_loads(data)
    with TemporaryDirectory() as folder:
        for name, content in contents.items():
            Path(folder, Path(name).name).write_bytes(content)
        yield ComponentFiles.from_folder(Path(folder), rules)


def copy_pair(pair: ModelPair, folder: Path) -> ModelPair:
    english = shutil.copyfile(pair.english, folder / ARCHIVE_NAME)
    return ModelPair(english, shutil.copyfile(pair.other, folder / _OTHER_ARCHIVE))


def _absolute(name: str) -> str:
    """Keeps a path valid if the working directory changes. A bundled set's name stays a name."""
    source = RuleSource.parse(name)
    return str(source.moved_to(_absolute_path(source.name)))


def _absolute_path(path: str) -> str:
    return str(Path(path).expanduser().absolute())
