"""Reads five corpora of personal details, and prose that has none, for `redaction.py`.

Each is parted into the texts on which the rules were built, and those that were held out.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from astral_allennlp.text.document import Span

#: The corpora's labels for each kind. Whatever has another label, such as an amount, should stay.
_LABELS = {
    "name": "PERSON PER FIRSTNAME SURNAME NOMBRE_SUJETO_ASISTENCIA NOMBRE_PERSONAL_SANITARIO",
    "contact": "PHONE_NUMBER EMAIL_ADDRESS DOMAIN_NAME IP_ADDRESS EMAIL USERNAME URL PHONENUMBER "
    "CORREO_ELECTRONICO NUMERO_TELEFONO NUMERO_FAX",
    "number": "CREDIT_CARD IBAN_CODE US_SSN US_DRIVER_LICENSE SSN TAXNUM IBAN PASSPORTID IDNUM "
    "LICENSEPLATENUM CREDITCARDNUMBER IDCARDNUM NATIONALID DRIVERLICENSENUM ID_SUJETO_ASISTENCIA "
    "ID_TITULACION_PERSONAL_SANITARIO ID_ASEGURAMIENTO ID_CONTACTO_ASISTENCIAL "
    "ID_EMPLEO_PERSONAL_SANITARIO",
    "secret": "PASSWORD SECURITYTOKEN",
    "address": "STREET_ADDRESS ZIP_CODE BUILDINGNUM STREET ZIP CALLE",
    "place": "GPE LOC CITY STATE COUNTRY TERRITORIO PAIS",
    "organisation": "ORGANIZATION ORG COMPANYNAME HOSPITAL INSTITUCION",
    "date": "DATE_TIME DATE DATEOFBIRTH FECHAS",
    # These describe a person without identifying one. Hiding them is neither right nor wrong.
    "unscored": "TITLE AGE NRP NATIONALITY PROFESSION PROFESION EDAD_SUJETO_ASISTENCIA "
    "SEXO_SUJETO_ASISTENCIA FAMILIARES_SUJETO_ASISTENCIA",
}
_KIND_OF = {label: kind for kind, labels in _LABELS.items() for label in labels.split()}
KINDS = tuple(kind for kind in _LABELS if kind != "unscored")
_PROSE_SENTENCES = 600


@dataclass(frozen=True)
class LabelledText:
    text: str
    #: Spans of characters, each labelled with its kind.
    spans: tuple[Span, ...] = ()


def read_sources(data: Path, held_out: bool) -> dict[str, list[LabelledText]]:
    folder = data / "personal"
    sources = {
        "Presidio's": _presidio(folder / "presidio/synth_dataset_v2.json", held_out),
        "usaddress": _usaddress(folder / "usaddress/labeled.xml", held_out),
    }
    if held_out:
        sources["Kiji"] = _kiji(folder / "kiji/samples.jsonl")
        sources["MultiLeg"] = _multileg(folder / "multileg/en")
        sources["MEDDOCAN"] = _meddocan(folder / "meddocan")
    tweets = "emerging.test.annotated" if held_out else "emerging.dev.conll"
    sources["Prose, web"] = _prose(data / "ewt_nested/train.conll", held_out)
    sources["Prose, posts"] = _prose(data / "wnut17" / tweets, held_out)
    return {name: list(texts) for name, texts in sources.items()}


def _labelled(text: str, spans: Iterable[tuple[int, int, str]]) -> LabelledText:
    kinds = (Span(start, end, _KIND_OF[label]) for start, end, label in spans if label in _KIND_OF)
    return LabelledText(text, tuple(kinds))


def _presidio(path: Path, held_out: bool) -> Iterator[LabelledText]:
    for record in json.loads(path.read_bytes()):
        if record["template_id"] % 2 == held_out:
            keys = "start_position", "end_position", "entity_type"
            spans = (tuple(span[key] for key in keys) for span in record["spans"])
            yield _labelled(record["full_text"], spans)


def _usaddress(path: Path, held_out: bool) -> Iterator[LabelledText]:
    """Each is one identifier, with no sentence around it. Some are only a firm's name."""
    for address in list(ElementTree.parse(path).getroot())[held_out::2]:
        text = "".join(address.itertext())
        if any(part.tag in ("StreetName", "USPSBoxID") for part in address):
            yield LabelledText(text, (Span(0, len(text), "address"),))


def _kiji(path: Path) -> Iterator[LabelledText]:
    for record in map(json.loads, path.read_bytes().splitlines()):
        spans = ((each["start"], each["end"], each["label"]) for each in record["entities"])
        yield _labelled(record["text"], spans)


def _multileg(folder: Path) -> Iterator[LabelledText]:
    for path in sorted(folder.glob("*.jsonl")):
        for record in map(json.loads, path.read_bytes().splitlines()):
            yield _labelled(record["text"], record["label"])


def _meddocan(folder: Path) -> Iterator[LabelledText]:
    for path in sorted(folder.glob("*.ann")):
        rows = (line.split("\t")[1].split() for line in path.read_text("utf-8").splitlines())
        spans = ((int(start), int(end), label) for label, start, end in rows)
        yield _labelled(path.with_suffix(".txt").read_bytes().decode(), spans)


def _prose(path: Path, held_out: bool) -> Iterator[LabelledText]:
    """Sentences in lower case that have no entity, and no handle, link, address or number."""
    blocks = re.split(r"\n\s*\n", path.read_text("utf-8").strip())
    rows = ([line.split("\t") for line in block.splitlines()] for block in blocks)
    sentences = [
        " ".join(word for word, *_ in words).lower()
        for words in rows
        if len(words) > 3 and all(set(tags) == {"O"} for _, *tags in words)
    ]
    plain = [
        text.replace(" n't", "n't").replace(" '", "'")
        for text in sentences[held_out::2]
        if not any(sign in text for sign in ("@", "http", "www", "/", *"0123456789"))
    ]
    step = max(len(plain) // _PROSE_SENTENCES, 1)
    return map(LabelledText, plain[::step][:_PROSE_SENTENCES])
