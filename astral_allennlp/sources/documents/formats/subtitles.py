"""SRT through pysubs2, and WebVTT through webvtt-py: the cues' words as running text."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

from pysubs2 import SSAFile
from webvtt import WebVTT

from astral_allennlp.sources.documents.contents import DocumentContents, UnreadableDocument
from astral_allennlp.sources.documents.plain_text import decoded, tidy

#: In seconds. A sentence runs on from one cue to the next, but not over a pause as long as this.
_PAUSE = 2
#: A dash before a line shows that someone else speaks it.
_NEW_SPEAKER = re.compile(r"[-–]|>>")


@dataclass(frozen=True)
class _Cue:
    start: float
    end: float
    text: str
    speaker: str | None = None


def read(data: bytes, encoding: str | None) -> DocumentContents:
    source = decoded(data, encoding).lstrip().replace("\r\n", "\n").replace("\r", "\n")
    cues = list(_webvtt_cues(source) if source.startswith("WEBVTT") else _subrip_cues(source))
    if not cues:
        raise UnreadableDocument("it has no cues, so it is empty or damaged")
    pieces: list[str] = []
    previous, last_line = cues[0], ""
    for cue in cues:
        gap = "\n\n" if cue.start - previous.end >= _PAUSE else " "
        if cue.speaker and (not pieces or cue.speaker != previous.speaker):
            gap = f"\n\n{html.unescape(cue.speaker)}: "
        for line in filter(None, map(str.strip, html.unescape(cue.text).split("\n"))):
            # Live captions scroll, so each cue begins with the line that ended the one before.
            if line != last_line or gap != " ":
                pieces += ["\n\n" if gap == " " and _NEW_SPEAKER.match(line) else gap, line]
            gap, last_line = " ", line
        previous = cue
    return DocumentContents(tidy("".join(pieces)))


def _webvtt_cues(source: str) -> Iterator[_Cue]:
    for cue in WebVTT.from_string(source).captions:
        yield _Cue(cue.start_in_seconds, cue.end_in_seconds, cue.text, cue.voice)


def _subrip_cues(source: str) -> Iterator[_Cue]:
    for cue in SSAFile.from_string(source, "srt"):
        yield _Cue(cue.start / 1000, cue.end / 1000, cue.plaintext)
