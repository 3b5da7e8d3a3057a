import pkgutil
from importlib import metadata

from astral_allennlp.cli import commands
from astral_allennlp.cli.main import build_app


def test_the_version_is_that_of_the_installed_package(astral):
    assert astral("--version").stdout == f"astral {metadata.version('astral_allennlp')}\n"


def test_help_groups_the_commands_by_job_and_begins_with_tagging(astral):
    shown = astral("--help").stdout
    places = [shown.index(each) for each in ("Tag text", " serve ", "Train a model", " distill ")]
    assert places == sorted(places)


def test_every_module_of_a_command_is_offered():
    found = pkgutil.walk_packages(commands.__path__, f"{commands.__name__}.")
    modules = {each.name.rpartition(".")[2] for each in found if not each.ispkg}
    assert modules == {command.callback.__name__ for command in build_app().registered_commands}
