"""The entry point that spaCy imports whenever any pipeline is made, so it must stay light."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from astral_allennlp.archive.location import DEFAULT_MODEL
from astral_allennlp.deploy.spacy.spans import find_score

Span.set_extension("astral_score", getter=find_score, force=True)


@Language.factory(
    "astral",
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
    default_config={
        "model": DEFAULT_MODEL,
        "device": "cpu",
        "threshold": None,
        "precision": "auto",
        "overwrite_ents": False,
        "types": None,
        "rules": None,
        "line_breaks": None,
        "language": None,
        "scorer": {"@scorers": "spacy.ner_scorer.v1"},
    },
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    device: str,
    threshold: float | dict[str, float] | None,
    overwrite_ents: bool,
    precision: str,
    types: str | list[str] | None,
    rules: str | list[str] | None,
    line_breaks: str | None,
    language: str | None,
    scorer: Callable[..., Any] | None,
) -> Callable[[Doc], Doc]:
    from astral_allennlp.deploy.spacy.component import AstralComponent

    options: dict[str, Any] = {"device": device, "threshold": threshold, "precision": precision}
    options |= {"types": types, "line_breaks": line_breaks, "language": language}
    handler = nlp.default_error_handler
    return AstralComponent(name, model, rules, overwrite_ents, scorer, handler, options)
