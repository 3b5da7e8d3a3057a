"""Each test fails without the patch that it names."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from allennlp.common import Params, Tqdm

from tests import ROOT

TINY = ROOT / "fixtures/tiny.jsonnet"
QUICK = json.dumps({"trainer.num_epochs": 1, "dataset_reader.max_instances": 1})


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_each_run_with_no_folder_named_gets_a_new_one(allennlp, monkeypatch):
    monkeypatch.setattr("time.strftime", lambda *_: "now")
    for _ in range(2):
        allennlp("train", TINY, "-o", QUICK, "--dry-run")
    assert sorted(path.parent.name for path in Path("runs").glob("*/config.json")) == [
        "tiny-now",
        "tiny-now-2",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "nowhere.jsonnet"], "nowhere.jsonnet not found"),
        (["train", "broken.jsonnet"], "broken.jsonnet:1"),
        (["train", TINY, "--recover"], "--recover needs -s"),
        (["train", TINY, "-s", "."], "already exists and is not empty"),
        (["train", TINY, "-s", "run", "-o", '{"trainer.num_epochs": "three"}'], "not 'three'"),
        (["predict", "m", "-", "--predictor-args", "{threshold: 1}"], "must be a JSON object"),
        (["predict", "nowhere.tar.gz", "-"], "nowhere.tar.gz not found"),
        (["predict", "broken.jsonnet", "-"], "broken.jsonnet is not a whole model archive"),
    ],
)
def test_a_mistake_gives_one_message_and_leaves_no_run(allennlp, arguments, cause):
    Path("broken.jsonnet").write_text("{model: }")
    with pytest.raises(SystemExit, match=f"error: .*{cause}"):
        allennlp(*arguments)
    assert not list(Path().glob("runs/*"))


def test_a_config_sees_the_variables_that_are_set_with_paths_made_absolute(monkeypatch, tmp_path):
    Path("config.jsonnet").write_text("std.parseJson(std.extVar('astral_environment'))")
    Path("es").mkdir()
    Path("run/vocabulary").mkdir(parents=True)
    Path("run/model.tar.gz").touch()
    variables = {"DATA": "es", "LANGUAGE": "es", "ENCODER": "an/id", "START": "run", "CACHE": ""}
    for name, value in variables.items():
        monkeypatch.setenv(f"ASTRAL_{name}", value)
    assert Params.from_file("config.jsonnet").params == {
        "ASTRAL_DATA": str(tmp_path / "es"),
        "ASTRAL_LANGUAGE": "es",
        "ASTRAL_ENCODER": "an/id",
        "ASTRAL_START": str(tmp_path / "run/model.tar.gz"),
    }


def test_a_quick_loop_draws_no_bar_into_a_file(capsys):
    assert list(Tqdm.tqdm(range(3))) == [0, 1, 2]
    assert not capsys.readouterr().err.strip()


def test_predict_never_overwrites_its_input_or_the_model(allennlp, tiny_archive):
    Path("in.jsonl").write_text('{"text": "Hi"}\n')
    Path("link").symlink_to("in.jsonl")
    for target in ("link", tiny_archive):
        size = Path(target).stat().st_size
        with pytest.raises(SystemExit, match="would overwrite"):
            allennlp("predict", tiny_archive, "in.jsonl", "--output-file", target)
        assert Path(target).stat().st_size == size


@pytest.mark.parametrize("name", ["best.th", "config.json", "vocabulary/labels.txt"])
def test_predict_spares_a_model_that_is_a_folder(allennlp, tiny_run, name):
    shutil.copytree(tiny_run, "run")
    Path("in.jsonl").write_text('{"text": "Hi"}\n')
    with pytest.raises(SystemExit, match="would overwrite"):
        allennlp("predict", "run", "in.jsonl", "--output-file", f"run/{name}")
    assert Path("run", name).read_bytes() == (tiny_run / name).read_bytes()


def test_predict_spares_a_file_that_is_its_standard_input(allennlp, tiny_archive):
    Path("in.jsonl").write_text('{"text": "Hi"}\n')
    earlier = os.dup(0)
    try:
        with Path("in.jsonl").open() as source, pytest.raises(SystemExit, match="would overwrite"):
            os.dup2(source.fileno(), 0)
            allennlp("predict", tiny_archive, "-", "--output-file", "in.jsonl")
    finally:
        os.dup2(earlier, 0)
        os.close(earlier)
    assert Path("in.jsonl").read_text() == '{"text": "Hi"}\n'


def test_an_interrupted_prediction_leaves_no_output(allennlp, tiny_archive, monkeypatch):
    Path("in.jsonl").write_text("".join(f'{{"text": "Hi", "id": {n}}}\n' for n in range(6)))

    def dump_or_stop(record):
        if record["id"] == 3:
            raise KeyboardInterrupt
        return json.dumps(record) + "\n"

    monkeypatch.setattr("astral_allennlp.tagging.streaming.dump_line", dump_or_stop)
    with pytest.raises(SystemExit, match="130"):
        allennlp("predict", tiny_archive, "in.jsonl", "--output-file=out", "--batch-size=2")
    assert not Path("out").exists()


def test_a_missing_input_leaves_an_earlier_output_alone(allennlp, tiny_archive):
    Path("out").write_text("earlier")
    with pytest.raises(SystemExit, match="nowhere.jsonl"):
        allennlp("predict", tiny_archive, "nowhere.jsonl", "--output-file", "out", "--force")
    assert Path("out").read_text() == "earlier"


@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_an_output_is_replaced_only_with_force(allennlp, command):
    Path("in.jsonl").write_text('{"tokens": ["Ana", "left"], "tags": ["B-PER", "O"]}\n')
    Path("out").write_text("gold")
    arguments = command, ROOT / "fixtures/archives/lite.tar.gz", "in.jsonl", "--output-file", "out"
    with pytest.raises(SystemExit, match="out exists.*--force"):
        allennlp(*arguments)
    assert Path("out").read_text() == "gold"
    allennlp(*arguments, "--force")
    assert json.loads(Path("out").read_text())


def test_predict_can_still_use_the_dataset_reader(allennlp, tiny_archive):
    Path("in.conll").write_text("Ana B-PER\nleft O\n\nSo O\n")
    options = ["--use-dataset-reader", "--output-file", "out", "--silent"]
    allennlp("predict", tiny_archive, "in.conll", *options)
    lines = Path("out").read_text().splitlines()
    assert [json.loads(line)["words"] for line in lines] == [["Ana", "left"], ["So"]]


def test_the_installed_command_pipes_utf8_in_any_locale_and_fails_on_a_bad_line(tiny_archive):
    command = [Path(sys.executable).with_name("allennlp"), "predict", tiny_archive, "-"]
    done = subprocess.run(
        [*command, "--include-package", "astral_allennlp"],
        input='{"text": "北京"}\nnot json\n'.encode(),
        capture_output=True,
        env={**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"},
    )
    tagged, error = done.stdout.decode().splitlines()
    assert '"text": "北京"' in tagged
    assert json.loads(error)["line"] == 2
    assert done.returncode == 1
    assert [line[:11] for line in done.stderr.decode().strip().splitlines()] == ["error: -:2:"]


@pytest.mark.parametrize("variable", ["ASTRAL_START", "ASTRAL_DATA"])
def test_force_never_deletes_the_runs_own_input(allennlp, variable):
    Path("run").mkdir()
    Path("run/precious").write_text("Ana B-PER")
    with pytest.raises(SystemExit, match="would overwrite .*precious"):
        allennlp("train", TINY, "-s", "run", "--force", **{variable: "run/precious"})
    assert Path("run/precious").exists()


def test_evaluate_shows_its_scores_takes_a_batch_size_and_spares_its_input(
    allennlp, tiny_archive, capsys
):
    Path("gold").write_text("Ana B-PER\nleft ?\n\nSo O\n")
    capsys.readouterr()
    allennlp("evaluate", tiny_archive, "gold", "--batch-size=1", "--predictions-output-file=out")
    assert 0 < json.loads(capsys.readouterr().out)["loss"] < float("inf")
    batches = map(json.loads, Path("out").read_text().splitlines())
    assert [batch["words"] for batch in batches] == [[["So"]], [["Ana", "left"]]]
    with pytest.raises(SystemExit, match="would overwrite"):
        allennlp("evaluate", tiny_archive, "gold", "--output-file", "gold")


@pytest.mark.parametrize("path", ["mine", "mine::train", "~/mine/train.conll"])
def test_force_spares_data_however_its_path_is_spelled(allennlp, tmp_path, path):
    Path("mine").mkdir()
    Path("mine/train.conll").write_text("Ana B-PER")
    overrides = json.dumps({"train_data_path": path})
    with pytest.raises(SystemExit, match="would overwrite .*mine"):
        allennlp("train", TINY, "-s", "mine", "--force", "-o", overrides, HOME=tmp_path)
    assert Path("mine/train.conll").exists()


def test_force_reads_only_a_data_path_as_a_list_of_datasets(allennlp):
    Path("mine").mkdir()
    Path("mine/train.conll").write_text("Ana B-PER")
    settings = {"train_data_path": "news=LOC + mine=PER", "dataset_reader.outside": "="}
    with pytest.raises(SystemExit, match="would overwrite .*mine"):
        allennlp("train", TINY, "-s", "mine", "--force", "-o", json.dumps(settings))
    assert Path("mine/train.conll").exists()
