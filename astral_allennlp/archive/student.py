"""The members that an archive has, beyond those of every other, if its model runs on ONNX Runtime.

They are all that is needed to tag without torch. A student has a lexicon, which its torch form
reads too, and two graphs. A model over a frozen transformer has a head, and its encoder's settings.
"""

#: The backend of such a model, as its manifest names it.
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
#: The ONNX graph from a frozen transformer's features for a sentence to its emissions.
HEAD_GRAPH_NAME = f"{STUDENT_FOLDER}/head.onnx"
#: How that transformer is run.
ENCODER_SETTINGS_NAME = f"{STUDENT_FOLDER}/encoder.json"
#: The format version, the tags, and the scores of the moves between them.
CHAIN_NAME = f"{STUDENT_FOLDER}/chain.json"
#: spaCy's rules for splitting its language into words, so that tagging need not import spaCy.
AFFIXES_NAME = f"{STUDENT_FOLDER}/affixes.json"
