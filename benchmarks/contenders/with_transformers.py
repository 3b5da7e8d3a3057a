"""The transformers pipeline. It gets sentences sorted by length, which spares it the padding."""

from transformers import pipeline


def tagging(job):
    tagger = pipeline("token-classification", job["model"], aggregation_strategy="first")

    def work(documents, batch_size):
        texts = [" ".join(words) for document in documents for words in document["sentences"]]
        tagger(sorted(texts, key=len), batch_size=batch_size)

    return work
