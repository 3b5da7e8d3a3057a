import io
import pkgutil
import sys
from importlib import metadata

import pytest
import typer

from astral_allennlp.cli import commands
from astral_allennlp.cli.main import build_app, run
from astral_allennlp.errors import AstralError
from tests import run_astral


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


def test_no_option_of_any_command_is_dropped_when_it_is_given_twice():
    checked = 0
    for name, command in typer.main.get_command(build_app()).commands.items():
        for option in command.params:
            if option.param_type_name == "option" and not (option.is_flag or option.multiple):
                with pytest.raises(AstralError, match=f"{option.opts[0]} is given 2 times"):
                    run_astral([name, option.opts[0], "1", option.opts[-1], "2"])
                checked += 1
    assert checked > 100


def test_what_is_printed_to_a_file_is_utf8_in_any_locale(tmp_path, monkeypatch):
    (tmp_path / "a.conll").write_text("Łódź B-LOC\n北京 B-LOC\n", encoding="utf-8")
    monkeypatch.setattr(sys, "argv", ["astral", "show", str(tmp_path / "a.conll")])
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    with pytest.raises(SystemExit, match="0"):
        run()
    assert sys.stdout.buffer.getvalue().decode().strip() == "[Łódź]LOC [北京]LOC"
