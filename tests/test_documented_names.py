"""Whatever the user docs show exists, so a program that follows them keeps working.

The names are read out of the pages. If a page stops showing one that a release showed, add it to
`NO_LONGER_SHOWN`. If the name itself goes, the changelog must say how to upgrade.
"""

import ast
import doctest
import inspect
import json
import re
from importlib import import_module

import pytest
import typer

import astral_allennlp
from astral_allennlp.cli.main import build_app
from astral_allennlp.corpus.reading import ReadOptions
from astral_allennlp.training import run_config
from tests import ROOT

#: What a release's docs showed and today's do not, written as a page would show it.
NO_LONGER_SHOWN = """
`astral train --encoding --labels --language --text-column --recover`
`astral score --encoding --labels --language`
`astral suggest --text-column --line-breaks --device --to`
`astral serve --types --threshold --redact --number-people --line-breaks`
`astral serve --device --precision --n-best --probabilities`
`add_entities(frame, model=model, column=column, output_column=a, error_column=b)`
`astral_allennlp.train(records, run, known_types=types, unlabelled=text)`
"""
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
DOCS = "\n".join([*(page.read_text() for page in PAGES), NO_LONGER_SHOWN]).replace("\\\n", " ")
BLOCKS = re.findall(r"^```(\w*)\n(.*?)^```", DOCS, re.MULTILINE | re.DOTALL)
INLINE = re.findall(r"`([^`\n]+)`", re.sub(r"```.*?```", "", DOCS, flags=re.DOTALL))
CODE = [*INLINE, *(line for _, block in BLOCKS for line in block.splitlines())]
FLAG = r"(?<!\S)--?[a-z][\w-]*"


def shown(pattern, texts=CODE):
    found = {each for text in texts for each in re.findall(pattern, text)}
    assert found, f"the docs no longer show anything like {pattern}"
    return found


def column(header, index=0):
    """The names in backticks in one column of each table that begins with `header`."""
    tables = re.findall(rf"^\| {header}.*\n(?:\|.*\n)+", DOCS, re.MULTILINE)
    cells = [row.split("|")[index + 1] for table in tables for row in table.splitlines()[2:]]
    return shown(r"`([a-z][\w/]*)`", cells)


def parameters(function):
    """The keywords that a function takes. Those under `**options` are passed on to `load`."""
    names = set(inspect.signature(function).parameters)
    return names | parameters(astral_allennlp.load) if "options" in names else names


@pytest.fixture(scope="module")
def flags():
    """The flags of each `astral` command."""
    app = typer.main.get_command(build_app())
    return {
        name: {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        for name, command in {"": app, **app.commands}.items()
    }


@pytest.fixture(scope="module")
def settings():
    """The settings of all the shipped configs."""
    configs = ROOT.glob("training_configs/*.jsonnet")
    lists = " + ".join(f"std.objectFieldsAll(import '{config}')" for config in configs)
    return set(run_config.evaluate(lists))


def test_each_command_takes_the_flags_that_it_is_shown_with(flags):
    for command, rest in shown(r"(?:^|\$ |bin/)astral ([a-z]+)([^#|]*)"):
        assert set(re.findall(FLAG, rest)) <= flags[command], f"astral {command}{rest}"


def test_a_flag_that_is_shown_alone_belongs_to_some_command(flags):
    of_other_tools = {
        "--batch-size",
        "--node-rank",
        "--output-file",
        "--predictor-args",
        "--silent",
        "-s",
    }
    alone = shown(FLAG, [code for code in INLINE if code.startswith("-")])
    assert alone - of_other_tools - set().union(*flags.values()) == set()


def test_each_registered_name_is_registered():
    from allennlp.common import Registrable
    from allennlp.common.util import import_module_and_submodules

    import_module_and_submodules("astral_allennlp")  # as `--include-package` does
    registered = {name for names in Registrable._registry.values() for name in names}
    not_components = {"astral_allennlp", "astral_environment", "astral_source", "astral_start"}
    assert shown(r"(?<![\w./])astral_[a-z_\d]+") - not_components - registered == set()


def test_each_config_and_setting_exists(settings):
    for config in shown(r"--config ([\w/]+)(?:\s|$)") | column("Name, in `training_configs/`"):
        folders = "training_configs", "training_configs/ablations"
        assert any((ROOT / folder / f"{config}.jsonnet").is_file() for folder in folders), config
    assert (column("Setting") | shown(r"--set ([a-z_]+)=")) - settings == set()


def test_each_environment_variable_is_read():
    files = [*ROOT.glob("training_configs/**/*sonnet"), *ROOT.glob("astral_allennlp/**/*.py")]
    read = shown(r"""['"](ASTRAL_[A-Z]+)['"]""", [file.read_text() for file in files])
    assert shown(r"\bASTRAL_[A-Z]+") - read == set()


def test_each_python_name_imports_and_takes_the_keywords_that_it_is_shown_with(settings):
    names = {name: getattr(astral_allennlp, name) for name in shown(r"astral_allennlp\.(\w+)\(")}
    for module, imported in shown(r"from (astral_allennlp\S*) import (.*)"):
        names |= {name: getattr(import_module(module), name) for name in imported.split(", ")}

    programs = [block for language, block in BLOCKS if language in ("py", "python")]
    programs += [code for code in INLINE if re.fullmatch(r"[a-z][\w.]*\([^…]*\)", code)]
    for block in (block for language, block in BLOCKS if language == "pycon"):
        programs += [example.source for example in doctest.DocTestParser().get_examples(block)]
    nodes = (node for program in programs for node in ast.walk(ast.parse(program)))
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        name = ast.unparse(call.func).removeprefix("astral_allennlp.")
        if name in names:
            known = parameters(names[name]) | (settings if name == "train" else set())
            assert {keyword.arg for keyword in call.keywords} <= known, ast.unparse(call)


def test_each_option_in_a_table_is_taken_in_python():
    assert column(r"Option \| In Python", 1) <= parameters(astral_allennlp.load)
    assert column(r"Option \| For") <= parameters(ReadOptions)


def test_a_tagger_and_its_records_have_what_is_shown():
    tagger = astral_allennlp.load("en-fast")
    (example,) = [json.loads(block) for language, block in BLOCKS if language == "json"]
    record = tagger({"id": example["id"], "text": example["text"]}).to_dict()
    assert example.keys() <= record.keys()
    assert example["entities"][0].keys() <= record["entities"][0].keys()
    assert shown(r"(?<![\w/])tagger\.(?!py\b)(\w+)") <= set(dir(tagger))


def test_the_server_has_the_routes_that_are_shown():
    from astral_allennlp.deploy.server import app

    routes = app.build_app(service=None).routes
    served = {(method, r.path) for r in routes for method in getattr(r, "methods", None) or ()}
    assert shown(r"^(GET|POST) (/\S*)") <= served


def test_the_json_of_a_score_has_the_keys_that_are_shown(capsys):
    gold = str(ROOT / "fixtures/sample/test.conll")
    arguments = ["score", gold, gold, "--train", gold, "--nested", "--json", "--resamples", "100"]
    build_app()(arguments, standalone_mode=False)
    assert column("`--json` key") - json.loads(capsys.readouterr().out).keys() == set()


def test_the_manifest_has_the_keys_that_are_shown(capsys):
    build_app()(["info", "en-fast", "--json"], standalone_mode=False)
    assert column(r"Key \| Holds") - json.loads(capsys.readouterr().out).keys() == set()
