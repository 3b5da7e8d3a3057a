import json
import shutil
import tarfile

import pytest

import astral_allennlp
from astral_allennlp.errors import AstralError
from tests import run_astral

TEXT = "Amara Lindgren joined Northgate Robotics in Copenhagen. She left Oslo."
EMBEDDER = "model.text_field_embedder.token_embedders.pooled.embedder"


def export(*arguments):
    result = run_astral(["export", *map(str, arguments)])
    assert result.exit_code == 0, result.output


def copy_run(run, folder, **embedder):
    """An unfinished run, with other settings for its transformer."""
    shutil.copytree(run, folder, ignore=shutil.ignore_patterns("*.gz"))
    config = part = json.loads((folder / "config.json").read_bytes())
    for key in EMBEDDER.split("."):
        part = part[key]
    part.update(embedder)
    (folder / "config.json").write_text(json.dumps(config))
    return folder


@pytest.fixture(scope="module")
def exported(tiny_run, tiny_encoder, tmp_path_factory):
    """An exported archive, and the name of its encoder, which is no longer anywhere else."""
    folder = tmp_path_factory.mktemp("export")
    encoder = shutil.copytree(tiny_encoder, folder / "encoder")
    export(copy_run(tiny_run, folder / "run", model_name=str(encoder)), folder / "ner.tar.gz")
    shutil.rmtree(encoder)
    with pytest.raises(AstralError, match="could not be loaded"):
        astral_allennlp.load(folder / "run")
    return folder / "ner.tar.gz", encoder


@pytest.fixture(scope="module")
def expected(tiny_archive):
    return astral_allennlp.load(tiny_archive)(TEXT).to_dict()


def test_allennlp_predict_needs_nothing_but_the_archive(exported, expected, allennlp, tmp_path):
    source, target = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text(json.dumps({"text": TEXT}))
    allennlp("predict", exported[0], source, "--output-file", target, "--silent")
    assert json.loads(target.read_bytes()) == expected and expected["entities"]


def test_it_holds_no_checkpoint_or_log(exported):
    with tarfile.open(exported[0]) as archive:
        tops = {name.split("/")[0] for name in archive.getnames()}
    assert tops == {
        "astral.json",
        "config.json",
        "encoders",
        "meta.json",
        "vocabulary",
        "weights.th",
    }


def test_an_exported_archive_can_be_exported_again(exported, expected, tmp_path):
    export(exported[0], tmp_path / "new" / "again.tar.gz")
    assert astral_allennlp.load(tmp_path / "new" / "again.tar.gz")(TEXT).to_dict() == expected


def test_a_run_started_from_it_uses_its_encoder_and_carries_it_on(exported, train, tmp_path):
    archive, encoder = exported
    overrides = {"trainer.num_epochs": 1, "data_loader.batch_sampler.min_batches": 0}
    run = train(overrides=overrides, ASTRAL_START=archive, ASTRAL_ENCODER=encoder)
    assert astral_allennlp.load(shutil.copy(run / "model.tar.gz", tmp_path))(TEXT).entities


def test_a_later_format_asks_for_an_upgrade(exported, tmp_path):
    with tarfile.open(exported[0]) as archive:
        archive.extractall(tmp_path, filter="data")
    (tmp_path / "encoders" / "index.json").write_text('{"format_version": 2}')
    with pytest.raises(AstralError, match="newer astral_allennlp"):
        astral_allennlp.load(tmp_path)


def test_the_wrong_encoder_is_not_shipped_and_the_old_file_stays(tiny_run, build_encoder, tmp_path):
    run = copy_run(tiny_run, tmp_path / "run", model_name=str(build_encoder(seed=1)))
    target = tmp_path / "ner.tar.gz"
    target.write_text("old")
    with pytest.raises(AstralError, match="not the one that these weights were trained"):
        export(run, target, "--force")
    assert target.read_text() == "old" and set(tmp_path.iterdir()) == {run, target}


def test_an_encoder_that_cannot_be_carried_is_refused(tiny_run, tmp_path):
    run = copy_run(tiny_run, tmp_path / "run", type="pretrained_transformer")
    with pytest.raises(AstralError, match="through `pretrained_transformer`"):
        export(run, tmp_path / "ner.tar.gz")


def test_nothing_is_overwritten_unasked_and_the_model_never(tiny_archive, tmp_path):
    model = shutil.copy(tiny_archive, tmp_path)
    for arguments, cause in [
        ((tiny_archive, model), "--force"),
        ((model, model, "--force"), "an input"),
        ((tmp_path, model, "--force"), "an input"),
        ((tiny_archive, tmp_path), "is a folder"),
    ]:
        with pytest.raises(AstralError, match=cause):
            export(*arguments)
    assert (tmp_path / "model.tar.gz").read_bytes() == tiny_archive.read_bytes()
