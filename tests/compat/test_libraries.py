"""Each test fails without the patch that it names."""

import io
import re
import subprocess
import sys
import warnings

import pytest
import torch
from allennlp.common import Params
from allennlp.common.util import import_module_and_submodules
from allennlp.data import Token, Vocabulary
from allennlp.data.token_indexers import PretrainedTransformerMismatchedIndexer
from allennlp.modules.token_embedders import PretrainedTransformerEmbedder
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from allennlp.training.optimizers import Optimizer

from astral_allennlp.compat.lazy_stubs import LazyStub
from astral_allennlp.errors import AstralError
from tests import ROOT

STOCK_CONFIG = ROOT / "fixtures/stock_crf_tagger.jsonnet"


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd="/")
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def optimizer(**params):
    weight = torch.nn.Parameter(torch.ones(1))
    return Optimizer.from_params(model_parameters=[("w", weight)], params=Params(params))


def test_other_programs_pay_for_nothing_but_the_hook():
    loaded = python("import sys; print(*sys.modules)")
    ours = {name for name in loaded if "allennlp" in name and not name.startswith("__editable__")}
    assert ours == {"astral_allennlp", "astral_allennlp.compat", "astral_allennlp.compat.hook"}


def test_including_a_package_runs_no_script_that_is_named_as_a_subpackage(tmp_path, monkeypatch):
    (tmp_path / "a_plugin/prepare").mkdir(parents=True)
    for name in "__init__", "prepare/__init__", "prepare/steps":
        (tmp_path / f"a_plugin/{name}.py").touch()
    (tmp_path / "prepare.py").write_text("raise SystemExit('the script ran')")
    monkeypatch.chdir(tmp_path)
    import_module_and_submodules("a_plugin")
    assert "a_plugin.prepare.steps" in sys.modules


def test_allennlp_and_our_components_import_with_no_extra_and_no_lazy_stub_leaks():
    loaded = python(
        "import sys, allennlp.commands, allennlp.common.plugins as plugins;"
        "plugins.import_plugins(); plugins.import_module_and_submodules('astral_allennlp');"
        "print(allennlp.__version__, *sys.modules)"
    )
    assert loaded[0] == "2.10.1"
    assert "allennlp_models.tagging.models.crf_tagger" in loaded
    assert not {"allennlp_models.rc", "torchvision", "fairscale", "spacy", "nltk"} & set(loaded)
    assert "numba" not in loaded  # our kernels import it only when one is called
    extras = {"docx", "fastapi", "gensim", "jieba", "lxml", "matplotlib", "pypdfium2", "uvicorn"}
    assert not extras & set(loaded)
    registering = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for path in ROOT.glob("astral_allennlp/**/*.py")
        if re.search(r"^@\w+\.register\(", path.read_text("utf-8"), re.MULTILINE)
    }
    assert "astral_allennlp.training.run" in registering
    assert registering - set(loaded) == set()


def test_a_missing_library_is_named_when_it_is_really_used():
    class Derived(LazyStub("no_such_library.Base")):
        pass

    for use in (LazyStub("no_such_library").load, Derived):
        with pytest.raises(AstralError, match="needs no_such_library"):
            use()


def test_a_deferred_library_works_when_it_is_used():
    import spacy
    from allennlp.common.util import sanitize
    from allennlp.modules.transformer import ActivationLayer

    assert sanitize(spacy.blank("en")("Hi")[0]) == "Hi"
    assert ActivationLayer(2, 3, "relu")(torch.randn(4, 2)).min() >= 0


def test_huggingface_adamw_takes_adams_first_step():
    adamw = optimizer(type="huggingface_adamw", lr=0.25)
    (weight,) = adamw.param_groups[0]["params"]
    weight.grad = torch.tensor([3.0])
    adamw.step()
    assert weight.item() == pytest.approx(0.75)
    with pytest.raises(AstralError, match="correct_bias"):
        optimizer(type="huggingface_adamw", correct_bias=False)


def test_reduce_on_plateau_reduces():
    sgd = optimizer(type="sgd", lr=1.0)
    params = Params({"type": "reduce_on_plateau", "patience": 0, "factor": 0.5})
    scheduler = LearningRateScheduler.from_params(optimizer=sgd, params=params)
    scheduler.step(1.0)
    scheduler.step(2.0)
    assert sgd.param_groups[0]["lr"] == 0.5


def test_a_checkpoint_under_the_cosine_schedule_can_be_read_back():
    sgd, stored = optimizer(type="sgd", lr=1.0), io.BytesIO()
    params = Params({"type": "cosine", "t_initial": 4})
    LearningRateScheduler.from_params(optimizer=sgd, params=params).step()
    torch.save(sgd.state_dict(), stored)
    loaded = torch.load(io.BytesIO(stored.getvalue()), weights_only=True)
    assert loaded["param_groups"][0]["lr"] == pytest.approx((1 + 0.5**0.5) / 2)


def test_the_stock_transformer_indexer_folds_long_input(tiny_encoder):
    indexer = PretrainedTransformerMismatchedIndexer(str(tiny_encoder), max_length=4)
    ids = indexer.tokens_to_indices([Token("a"), Token("b"), Token("c")], Vocabulary())["token_ids"]
    assert len(ids) == 7
    assert (ids[0], ids[3:5], ids[6]) == (0, [2, 0], 2)


def test_a_bfloat16_checkpoint_loads_as_float32(tiny_encoder, tmp_path):
    from transformers import AutoModel, AutoTokenizer

    AutoModel.from_pretrained(tiny_encoder, dtype=torch.bfloat16).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(tiny_encoder).save_pretrained(tmp_path)
    assert PretrainedTransformerEmbedder(str(tmp_path)).transformer_model.dtype == torch.float32


def test_the_stock_crf_tagger_learns_with_no_deprecation_warning(train, capsys):
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*torch.cuda.amp")
        run = train(STOCK_CONFIG)
    metrics = Params.from_file(run / "metrics.json")
    assert metrics["training_f1-measure-overall"] > 0.5
    assert "training_f1-measure-overall" in capsys.readouterr().out
