import gc

import pytest

from astral_allennlp.garbage_collection import without_collection


def test_the_collector_comes_back_after_an_error_but_not_inside_an_outer_pause():
    with pytest.raises(KeyError), without_collection():
        with without_collection():
            pass
        assert not gc.isenabled()
        raise KeyError
    assert gc.isenabled()
