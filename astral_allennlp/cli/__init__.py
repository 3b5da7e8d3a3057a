"""The `astral` command."""

import sys

if sys.version_info < (3, 11):  # AllenNLP's spaCy holds typer at 0.4 there
    sys.exit("error: `astral` needs Python 3.11. On 3.10, `allennlp train` and `predict` work.")
