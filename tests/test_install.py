"""The product as a user gets it: from a wheel, with no checkout, and over the real encoder."""

import json
import shutil
import site
import subprocess
import sys
import venv
import zipfile

import pytest

from tests import ROOT

PIP = [sys.executable, "-m", "pip", "--quiet"]
PLUGIN = ["--include-package", "astral_allennlp"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    probe = [*PIP, "download", "--no-deps", "--retries=0", "-d", folder / "probe", "setuptools"]
    if subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("building a wheel needs a package index")
    left_out = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "runs")
    shutil.copytree(ROOT, folder / "source", ignore=left_out)
    subprocess.run([*PIP, "wheel", "--no-deps", "-w", folder, folder / "source"], check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_package_and_allennlps_licences(wheel):
    files = (path for path in (ROOT / "astral_allennlp").rglob("*") if path.is_file())
    expected = {str(path.relative_to(ROOT)) for path in files if "__pycache__" not in path.parts}
    expected |= {f"_astral_allennlp_host/LICENSE-allennlp{x}-2.10.1" for x in ("", "_models")}
    assert expected - set(zipfile.ZipFile(wheel).namelist()) == set()


def test_the_wheel_alone_can_init_train_and_predict(wheel, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    install = ["--python", home / "bin/python", "install", "--no-deps", "--no-compile", wheel]
    subprocess.run([*PIP, *install], check=True)
    # The libraries are borrowed. Their folder's own .pth files, and so the checkout, are not.
    next(home.glob("lib/*/site-packages")).joinpath("z.pth").write_text(site.getsitepackages()[0])

    def run(program, *arguments):
        subprocess.run([home / "bin" / program, *arguments], cwd=tmp_path, check=True)

    run("astral", "info", "en")
    run("astral", "init", "samples")
    quick = ["--config", "lite", "--set", "epochs=1", "--set", "min_batches=0"]
    run("astral", "train", "samples/fixtures/sample/dev.conll", "-o", "run", *quick)
    assert str(ROOT) not in (tmp_path / "run/config.json").read_text()
    archive = tmp_path / "run/model.tar.gz"
    texts = tmp_path / "samples/fixtures/sample/unlabelled.jsonl"
    run("allennlp", "predict", archive, texts, "--output-file", "out", "--silent", *PLUGIN)
    tagged = map(json.loads, (tmp_path / "out").read_text().splitlines())
    assert [record["id"] for record in tagged] == [1, 2, 3, 4, 5]


def test_the_default_encoder_learns_the_sample_and_tags_new_names(train, default_encoder, tmp_path):
    from allennlp.predictors import Predictor

    # Encoding is most of the time, so this reads under half of the sample.
    sentences = (ROOT / "fixtures/sample/train.conll").read_text().split("\n\n")
    (tmp_path / "train.conll").write_text("\n\n".join(sentences[:150]))
    shutil.copy(ROOT / "fixtures/sample/test.conll", tmp_path)
    short = {"trainer.num_epochs": 2, "data_loader.batch_sampler.min_batches": 30}
    run = train("training_configs/conll.jsonnet", short, ASTRAL_ENCODER="", ASTRAL_DATA=tmp_path)
    assert json.loads((run / "metrics.json").read_text())["test_f1-measure-overall"] > 0.75

    predictor = Predictor.from_path(run / "model.tar.gz")
    a, b = {"text": "Ines Baptista flew to Montevideo."}, {"text": "We all flew home to rest."}
    together = predictor.predict_batch_json([a, b, a])
    found = [(entity["text"], entity["label"]) for entity in together[0]["entities"]]
    assert found == [("Ines Baptista", "PER"), ("Montevideo", "LOC")]
    assert together[0]["tags"] == together[2]["tags"] == predictor.predict_json(a)["tags"]
