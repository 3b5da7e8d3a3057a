"""HTML, through Lexbor, which parses as a browser does. No script or style sheet is applied."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from astral_allennlp.sources.documents.contents import DocumentContents
from astral_allennlp.sources.documents.plain_text import cell, decoded, paragraph, row, tidy

_UNSEEN = "script style template noscript iframe noframes object audio video canvas datalist rt rp"
_UNSEEN_TAGS = {*_UNSEEN.split(), "annotation", "desc", "metadata"}  # the last are MathML's, SVG's
_BLOCKS = (
    "address article aside blockquote button caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre "
    "section summary table text textarea title ul"
)
_BLOCK_TAGS = set(_BLOCKS.split())
_HIDING_STYLE = re.compile(r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_WHITE_SPACE = re.compile(r"[ \t\n\r\f]+")
_UNDECODED = "\ufffd"


def read(data: bytes, encoding: str | None) -> DocumentContents:
    """The encoding that the page declares comes before the one that is given."""
    text = _page_text(LexborHTMLParser(data, encoding=True))
    if _UNDECODED in text and _UNDECODED.encode() not in data:
        return DocumentContents(html_text(decoded(data, encoding)))
    return DocumentContents(text)


def html_text(html: str) -> str:
    return _page_text(LexborHTMLParser(html))


def _page_text(page: LexborHTMLParser) -> str:
    return tidy(_text(page.root, keeps_lines=False)) if page.root else ""


def _text(node: LexborNode, keeps_lines: bool) -> str:
    if node.is_text_node:
        text = (node.text_content or "").replace("\xa0", " ")
        return text if keeps_lines else _WHITE_SPACE.sub(" ", text)
    if not node.is_element_node or node.tag in _UNSEEN_TAGS:
        return ""
    tag, attributes = node.tag, node.attributes
    if "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style") or ""):
        return ""
    if tag == "br":
        return "\n"
    if tag == "input":
        is_typed_in = attributes.get("type") in (None, "text", "email", "tel")
        return paragraph(attributes.get("value") or "") if is_typed_in else ""
    keeps_lines = keeps_lines or tag in ("pre", "textarea")
    inner = "".join([_text(child, keeps_lines) for child in node.iter(include_text=True)])
    if tag in ("td", "th"):
        return cell(inner)
    if tag == "tr":
        return row(inner)
    if tag == "a" and node.prev and node.prev.tag == "a":
        return f"\t{inner}"  # a row of links, which a style sheet spaces out
    if tag in _BLOCK_TAGS:
        return paragraph(inner)
    return inner
