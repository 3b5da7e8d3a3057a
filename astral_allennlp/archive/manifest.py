"""`astral.json`, the first member of an archive, which says what the model is."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from math import isfinite
from pathlib import Path, PureWindowsPath
from typing import Any

from astral_allennlp.archive.config import CONFIG_NAME, encoder_names, file_name, parse_config
from astral_allennlp.archive.reading import read_members
from astral_allennlp.errors import AstralError, check_version
from astral_allennlp.text.tokeniser import Tokeniser

MANIFEST_NAME = "astral.json"
#: Raise this when a field changes its meaning, or when ignoring a new one would change the tags.
#: Format 1 had no calibration and no thresholds.
FORMAT_VERSION = 2
ALLENNLP_BACKEND = "allennlp"

_LABELS_FILE, _TOKENISER_FILE = "vocabulary/labels.txt", "vocabulary/tokeniser_labels.txt"


@dataclass(frozen=True)
class Encoder:
    #: A Hugging Face id, or the last part of a folder's path.
    name: str
    #: The commit on the hub that the model was trained over.
    revision: str | None = None

    @classmethod
    def of(cls, model_name: str, revision: str | None = None) -> "Encoder":
        """From a config's `model_name`, which may be a path on the trainer's machine."""
        is_path = PureWindowsPath(model_name).anchor or model_name.startswith((".", "~"))
        return cls(file_name(model_name) if is_path else model_name, revision)


@dataclass(frozen=True)
class SplitSummary:
    """The data of one split: train, dev or test."""

    documents: int
    sentences: int
    words: int
    entities: int
    #: Of the words and their labels, so it is the same whatever format they were read from.
    sha256: str


@dataclass(frozen=True)
class SplitScores:
    """Exact-match scores over entities, from 0 to 1."""

    precision: float
    recall: float
    f1: float
    #: A 95% interval.
    f1_interval: tuple[float, float] | None = None
    f1_by_type: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class CreditedCorpus:
    """A corpus that a shipped model was trained on."""

    name: str
    credit: str
    terms: str
    url: str


@dataclass(frozen=True)
class Card:
    """What to know before relying on a shipped model."""

    description: str
    licence: str
    sources: tuple[CreditedCorpus, ...] = ()
    #: Where it fails, a sentence each.
    limits: tuple[str, ...] = ()


@dataclass(frozen=True)
class Calibrator:
    """A logistic curve from a network's probability of an entity to its chance of being right.

    `tagging/calibration.py` fits and applies it.
    """

    slope: float
    intercept: float
    #: Added to the intercept for an entity of each type.
    type_offsets: Mapping[str, float]
    #: How many held-out entities it was fitted on.
    entities: int

    def __post_init__(self) -> None:
        if not all(map(isfinite, (self.slope, self.intercept, *self.type_offsets.values()))):
            raise ValueError("a calibrator's numbers must be finite")


@dataclass(frozen=True)
class Estimate:
    """A precision or a recall on gold data, and its 90% interval on as much new text."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Promise:
    """What a model's thresholds were chosen to hold, and the scores to expect with them."""

    #: `precision` or `recall`.
    measure: str
    minimum: float
    precision: Estimate
    recall: Estimate


@dataclass(frozen=True)
class Manifest:
    #: The types of entity.
    labels: tuple[str, ...]
    tokeniser: Tokeniser
    encoders: tuple[Encoder, ...] = ()
    #: What the model was trained and scored on, by split.
    data: Mapping[str, SplitSummary] = field(default_factory=dict)
    #: The model's scores by split, or for a shipped model also by domain.
    scores: Mapping[str, SplitScores] = field(default_factory=dict)
    card: Card | None = None
    backend: str = ALLENNLP_BACKEND
    #: The version of the package that trained the model, if the archive has a manifest.
    version: str | None = None
    #: Without one, an entity's score is the network's own probability.
    calibration: Calibrator | None = None
    #: By type. An entity whose calibrated score is lower is left out.
    thresholds: Mapping[str, float] = field(default_factory=dict)
    promise: Promise | None = None
    #: How many layers of nested entities the model learned. A flat one has 1.
    depth: int = 1
    #: The card of the shipped model whose weights this one began with, and whose terms it keeps.
    inherited_card: Card | None = None
    #: The reader's `hold_out` in training, if that was not its default. `none` says that no dev
    #: set was drawn from the training data.
    hold_out: str | None = None
    #: Whether it can read only English, and so refuses text in other languages.
    english_only: bool = False

    def __post_init__(self) -> None:
        if not all(0 <= threshold <= 1 for threshold in self.thresholds.values()):
            raise ValueError("thresholds must be from 0 to 1")

    def revision_of(self, model_name: str) -> str | None:
        return next((each.revision for each in self.encoders if each.name == model_name), None)

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            **asdict(self),
            "tokeniser": json.loads(self.tokeniser.to_json()),
            # `encoders` in brief: nearly every model has one or none.
            "encoder": ", ".join(encoder.name for encoder in self.encoders) or None,
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2) + "\n"

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Manifest":
        check_version("The model's manifest", stored["format_version"], FORMAT_VERSION)
        return cls(
            labels=tuple(map(str, stored["labels"])),
            tokeniser=Tokeniser.from_json(json.dumps(stored["tokeniser"])),
            encoders=tuple(Encoder(**each) for each in stored["encoders"]),
            data={split: SplitSummary(**each) for split, each in stored["data"].items()},
            scores={split: _scores(**each) for split, each in stored["scores"].items()},
            card=_card(**stored["card"]) if stored["card"] else None,
            backend=stored["backend"],
            version=stored["version"],
            calibration=Calibrator(**stored["calibration"]) if stored.get("calibration") else None,
            thresholds=stored.get("thresholds", {}),
            promise=_promise(**stored["promise"]) if stored.get("promise") else None,
            depth=int(stored.get("depth", 1)),
            inherited_card=_card(**card) if (card := stored.get("inherited_card")) else None,
            hold_out=stored["hold_out"] if "hold_out" in stored else _implied_hold_out(stored),
            english_only=bool(stored.get("english_only")),
        )


def read_manifest(model: Path) -> Manifest:
    """The manifest of an archive or a folder, which is derived if it has none."""
    return stored_manifest(model) or derive_manifest(model)


def stored_manifest(model: Path) -> Manifest | None:
    content = read_members(model, [MANIFEST_NAME], first_only=True).get(MANIFEST_NAME)
    try:
        return None if content is None else Manifest.from_dict(json.loads(content))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise AstralError(f"{model}: its {MANIFEST_NAME} is damaged: {error!r}") from error


def derive_manifest(model: Path) -> Manifest:
    """All that the config and the vocabulary tell of a model that was stored with no manifest."""
    members = read_members(model, [CONFIG_NAME, _LABELS_FILE, _TOKENISER_FILE])
    if CONFIG_NAME not in members or _LABELS_FILE not in members:
        raise AstralError(f"{model} is not one of our models: it has no config, or no labels.")
    # Each tag is a type with a prefix of two characters, as in `B-PER`, or is `O`.
    tags = members[_LABELS_FILE].decode(errors="replace").split("\n")
    # A model that went on training lists a tokeniser for each corpus, the latest last.
    tokenisers = members.get(_TOKENISER_FILE, b"").decode(errors="replace").splitlines()
    config = parse_config(members[CONFIG_NAME])
    reader = config.get("dataset_reader")  # a stock one may be given by its name alone
    return Manifest(
        labels=tuple(sorted({tag[2:] for tag in tags if tag[1:2] == "-"})),
        tokeniser=Tokeniser.from_json(tokenisers[-1]) if tokenisers else Tokeniser(),
        encoders=tuple(map(Encoder.of, encoder_names(config))),
        depth=reader.get("depth", 1) if isinstance(reader, dict) else 1,
    )


def _implied_hold_out(stored: Mapping[str, Any]) -> str | None:
    """A manifest of release 0.1 has no `hold_out`, but shows whether there was a dev set."""
    had_no_dev = "train" in stored["data"] and "dev" not in stored["data"]
    return "none" if had_no_dev or "cross_validation" in stored["scores"] else None


def _scores(f1_interval: list[float] | None, **rest: Any) -> SplitScores:
    interval = (f1_interval[0], f1_interval[1]) if f1_interval else None
    return SplitScores(f1_interval=interval, **rest)


def _promise(precision: dict[str, float], recall: dict[str, float], **rest: Any) -> Promise:
    return Promise(precision=Estimate(**precision), recall=Estimate(**recall), **rest)


def _card(sources: list[dict[str, str]], limits: list[str], **rest: Any) -> Card:
    return Card(
        sources=tuple(CreditedCorpus(**each) for each in sources), limits=tuple(limits), **rest
    )
