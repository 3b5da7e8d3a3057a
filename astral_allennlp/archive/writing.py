"""Writes an archive that stock AllenNLP can open, with its manifest first."""

import gzip
import io
import json
import tarfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO

from tqdm.utils import CallbackIOWrapper

from astral_allennlp.archive.config import (
    CONFIG_NAME,
    config_objects,
    parse_config,
    without_training_paths,
)
from astral_allennlp.archive.encoders import carried_encoders, name_in_index
from astral_allennlp.archive.location import WEIGHTS_NAMES
from astral_allennlp.archive.manifest import MANIFEST_NAME, Manifest, read_manifest
from astral_allennlp.archive.student import STUDENT_FOLDER
from astral_allennlp.errors import AstralError
from astral_allennlp.files import atomic_write
from astral_allennlp.messages import progress

#: In a run's folder: the files that take the place of its vocabulary's, with no rare words in them.
ARCHIVED_VOCABULARY = "archived_vocabulary"
_ALWAYS_INCLUDED = ("meta.json", "vocabulary", STUDENT_FOLDER)


def write_archive(
    folder: Path,
    target: Path,
    *,
    weights: Path | None = None,
    include: Iterable[str] = (),
    manifest: Manifest | None = None,
) -> None:
    """Packs the model in `folder`, which is a run or an unpacked archive, whole or not at all.

    `include` has patterns for further members. The same contents give the same bytes: no member
    records a time, an owner, or a folder that training read from.
    """
    weights = weights or find_weights(folder)
    config = without_training_paths(parse_config((folder / CONFIG_NAME).read_bytes()))
    copies = carried_encoders(folder)
    for section in config_objects(config):
        if isinstance(name := section.get("model_name"), str):
            section["model_name"] = name_in_index(name, copies)
    manifest = manifest or read_manifest(folder)
    if manifest.hold_out:  # so that its reader never offers trained-on sentences as a dev set
        config["dataset_reader"]["hold_out"] = manifest.hold_out
    members: dict[str, bytes | Path] = {
        MANIFEST_NAME: manifest.to_json().encode(),
        CONFIG_NAME: json.dumps(config, indent=4).encode(),
        **dict(_files(folder, _ALWAYS_INCLUDED)),
        **{f"vocabulary/{path.name}": path for path in folder.glob(f"{ARCHIVED_VOCABULARY}/*.txt")},
        WEIGHTS_NAMES[0]: weights,
    }
    members |= {name: path for name, path in _files(folder, include) if name not in members}
    with atomic_write(target) as temporary, temporary.open("wb") as file:
        _pack(members, file)


def find_weights(folder: Path) -> Path:
    for name in WEIGHTS_NAMES:
        if (folder / name).is_file():
            return folder / name
    raise AstralError(f"{folder} holds no weights.")


def _files(folder: Path, patterns: Iterable[str]) -> Iterator[tuple[str, Path]]:
    for found in (path for pattern in patterns for path in sorted(folder.glob(pattern))):
        for path in [found, *sorted(found.rglob("*"))]:
            if path.is_file():
                yield path.relative_to(folder).as_posix(), path


def _pack(members: Mapping[str, bytes | Path], file: IO[bytes]) -> None:
    sizes = {
        name: len(content) if isinstance(content, bytes) else content.stat().st_size
        for name, content in members.items()
    }
    # Weights hardly compress, so a higher level would only take longer.
    with (
        gzip.GzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0) as stream,
        progress("archiving", "bytes", total=sum(sizes.values())) as bar,
        tarfile.open(fileobj=CallbackIOWrapper(bar.update, stream, "write"), mode="w|") as archive,
    ):
        for name, content in members.items():
            header = tarfile.TarInfo(name)
            header.size = sizes[name]
            with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as data:
                archive.addfile(header, data)
