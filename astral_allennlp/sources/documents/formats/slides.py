"""PPTX, through python-pptx: a page for each slide, with its speaker's notes and its comments."""

from typing import Any

from pptx import Presentation

from astral_allennlp.sources.documents.contents import DocumentContents
from astral_allennlp.sources.documents.formats import office
from astral_allennlp.sources.documents.plain_text import join_pages


def read(data: bytes, encoding: str | None) -> DocumentContents:
    slides = Presentation(office.open_package(data)).slides
    text = join_pages(map(_slide_text, slides))
    if not text.strip() and any(office.related_parts(each.part, ["image"]) for each in slides):
        return DocumentContents(problems=[office.ONLY_PICTURES])
    return DocumentContents(text)


def _slide_text(slide: Any) -> str:
    texts = [office.visible_text(slide.element), office.related_text(slide.part, office.FIGURES)]
    layout = slide.slide_layout
    for front, behind in [(slide, layout), (layout, layout.slide_master)]:
        if front.element.get("showMasterSp") in ("0", "false"):
            break
        # A placeholder of a layout holds only a prompt, such as "Click to add title".
        shown = (shape for shape in behind.shapes if not shape.is_placeholder)
        texts += [office.visible_text(shape.element) for shape in shown]
    return "".join(texts) + office.related_text(slide.part, ["notesSlide", "comments"])
