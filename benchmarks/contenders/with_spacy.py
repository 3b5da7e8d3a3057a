"""One of spaCy's English models, with only its NER loaded."""

import spacy
from thinc.api import NumpyOps, set_current_ops

_OTHER_COMPONENTS = "tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"


def tagging(job):
    set_current_ops(NumpyOps(use_blis=not job.get("openblas")))
    nlp = spacy.load(job["model"], exclude=_OTHER_COMPONENTS)

    def work(documents, batch_size):
        for doc in nlp.pipe((document["text"] for document in documents), batch_size=batch_size):
            len(doc.ents)

    return work
