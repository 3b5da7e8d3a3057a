import logging
from pathlib import Path
from unittest import mock

from typer.testing import CliRunner

from astral_allennlp.cli.main import build_app

ROOT = Path(__file__).parent.parent


def run_astral(arguments, stdin=None):
    """Runs the command in this process. A user's mistake raises `AstralError`."""
    # Without pytest's handlers, messages go to standard error as they do for a user.
    with mock.patch.object(logging.getLogger(), "handlers", []):
        return CliRunner().invoke(build_app(), arguments, stdin, catch_exceptions=False)


def on_a_gpu(test):
    """Has a test collected only where there is a GPU, so that the skips listed are real ones."""
    import torch

    test.__test__ = torch.cuda.is_available()
    return test
