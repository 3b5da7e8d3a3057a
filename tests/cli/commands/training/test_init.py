import pytest

from astral_allennlp.cli.commands.training.init import init
from astral_allennlp.errors import AstralError


def test_init_writes_configs_that_find_the_samples_beside_them(tmp_path):
    from allennlp.common import Params

    init(tmp_path)
    init(tmp_path)
    data = Params.from_file(tmp_path / "training_configs/lite.jsonnet")["train_data_path"]
    assert data == f"{tmp_path}/training_configs/../fixtures/sample::train"
    assert (tmp_path / "fixtures/sample/train.conll").is_file()


def test_init_never_overwrites_an_edited_file(tmp_path):
    edited = tmp_path / "training_configs/wnut.jsonnet"
    edited.parent.mkdir()
    edited.write_text("mine")
    with pytest.raises(AstralError, match="wnut.jsonnet exists and differs"):
        init(tmp_path)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [edited]
