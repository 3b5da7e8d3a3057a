"""Runs the unmodified AllenNLP 2.10.1 on today's libraries. Knows nothing of NER.

`hook` notices AllenNLP being imported, and `loader` applies the patches that other modules declare.
"""
