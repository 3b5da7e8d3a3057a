from functools import cache
from unittest import mock

import pytest

from tests.plugin.conftest import corpus

__all__ = ["corpus"]


@pytest.fixture(scope="session", autouse=True)
def importing_once():
    """Each `allennlp` command walks every package anew, which takes longer than a tiny run."""
    from allennlp import commands

    with mock.patch.multiple(
        commands,
        import_plugins=cache(commands.import_plugins),
        import_module_and_submodules=cache(commands.import_module_and_submodules),
    ):
        yield
