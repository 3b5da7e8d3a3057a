"""A program written against a release keeps working."""

import inspect
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from astral_allennlp.compat.moved import MOVED

LINES = (Path(__file__).parent.parent / "fixtures/released_names.txt").read_text().splitlines()


@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith("#")])
def test_a_released_name_imports_and_takes_its_arguments_in_order(line):
    module, _, call = line.partition(":")
    name, _, arguments = call.rstrip(")").partition("(")
    found = getattr(import_module(module), name)
    released = [each for each in arguments.split(", ") if each not in ("", "args", "kwargs")]
    if released:
        parameters = inspect.signature(found).parameters
        assert list(parameters)[: len(released)] == released
        added = list(parameters.values())[len(released) :]
        assert all(
            each.default is not each.empty or each.kind is each.VAR_KEYWORD for each in added
        )


@pytest.mark.parametrize("old", MOVED)
def test_an_old_path_is_the_very_module_that_moved(old):
    assert import_module(f"astral_allennlp.{old}") is import_module(f"astral_allennlp.{MOVED[old]}")


def test_importing_the_plugin_folder_alone_registers_what_the_configs_name():
    program = (
        "from allennlp.commands.train import TrainModel\n"
        "from allennlp.common.util import import_module_and_submodules\n"
        "import_module_and_submodules('astral_allennlp.plugin')\n"
        "TrainModel.by_name('astral_run')"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
