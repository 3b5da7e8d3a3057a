"""The members that a student's archive has beyond those of every other.

They are all that is needed to tag without torch. The torch form of the model reads the lexicon too.
"""

#: A student's backend, as its manifest names it.
ONNX_BACKEND = "onnx"
#: Raise this when a member changes its meaning, or a word is described in another way.
FORMAT_VERSION = 1

STUDENT_FOLDER = "student"
#: The frozen vectors of wordpieces and of words, and the tokenizer that finds the pieces.
LEXICON_NAME = f"{STUDENT_FOLDER}/lexicon.npz"
#: The ONNX graph from the features of a word to its vector.
WORDS_GRAPH_NAME = f"{STUDENT_FOLDER}/words.onnx"
#: The ONNX graph from the vectors of a text's words to their emissions.
CONTEXT_GRAPH_NAME = f"{STUDENT_FOLDER}/context.onnx"
#: The format version, the tags, and the scores of the moves between them.
CHAIN_NAME = f"{STUDENT_FOLDER}/chain.json"
#: spaCy's rules for splitting its language into words, so that tagging need not import spaCy.
AFFIXES_NAME = f"{STUDENT_FOLDER}/affixes.json"
