"""import-linter holds the order of the folders. This holds that of the files within them."""

import re

import grimp
from more_itertools import duplicates_everseen

from tests import ROOT


def test_no_files_import_each_other_even_inside_a_function_or_for_an_annotation():
    graph = grimp.build_graph("astral_allennlp", cache_dir=None)
    # The package's own `__init__` names the public modules for type checkers alone.
    modules = graph.modules - {"astral_allennlp"}
    imports = {name: graph.find_modules_directly_imported_by(name) & modules for name in modules}
    assert imports["astral_allennlp.loading"]
    assert [(a, b) for a in sorted(imports) for b in imports[a] if a < b and a in imports[b]] == []


def test_no_class_name_is_defined_twice():
    sources = [path.read_text("utf-8") for path in ROOT.glob("astral_allennlp/**/*.py")]
    names = re.findall(r"^class (\w+)", "\n".join(sources), re.MULTILINE)
    assert "Tagger" in names
    assert list(duplicates_everseen(names)) == []
