"""A model that reads only English turns away the text that it would answer wrongly."""

from collections.abc import Iterable
from dataclasses import replace

from more_itertools import partition

from astral_allennlp.corpus.summary import counted
from astral_allennlp.errors import AstralError
from astral_allennlp.messages import log
from astral_allennlp.tagging.languages.parts import find_foreign, is_foreign
from astral_allennlp.tagging.unlabelled.pool import Pool
from astral_allennlp.text.document import Document

# Redaction cuts a message short at the first quotation mark, so these have none.
_CAUSE = "and this model reads only English"
ADVICE = (
    "Use the model multi or auto. To have this one read it anyway, give --language "
    "(in Python, language=) with a code such as en."
)


def refuse_foreign(texts: Iterable[Document], is_redacting: bool) -> None:
    """`texts` are of one record. In redaction, one name that the model cannot read is a leak."""
    if is_redacting:
        if any(any(find_foreign(each, every_name=True)) for each in texts):
            part = "a part of the record is in another language or script"
            raise AstralError(f"{part}, {_CAUSE}. {ADVICE}")
    elif any(map(is_foreign, texts)):
        raise AstralError(f"the text is in another language, {_CAUSE}. {ADVICE}")


def without_foreign(pool: Pool, advice: str) -> Pool:
    """A pool of unlabelled text, less its foreign passages. It is an error if they are most."""
    kept, foreign = map(tuple, partition(lambda each: is_foreign(each.document), pool.passages))
    if len(foreign) > len(kept):
        raise AstralError(f"Most of the text is in another language, {_CAUSE}. {advice}")
    if foreign:
        count = counted(len(foreign), "passage", "passages")
        log.warning(f"leaving out {count} in another language, such as {foreign[0].place}")
    return replace(pool, passages=kept)
