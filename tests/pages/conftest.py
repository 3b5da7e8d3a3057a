import shutil

import pytest

from tests.analysis.conftest import evaluation, transcript  # noqa: F401
from tests.analysis.report.conftest import render  # noqa: F401
from tests.deploy.conftest import list_tagger, serve  # noqa: F401
from tests.index.conftest import tagged  # noqa: F401

# Gives the element's words from left to right on each line, with its labels left out, beside the
# same for a copy that holds nothing but the text. Also the highlights that are not in one piece.
_MEASURE_LAYOUT = """element => {
  const layout = root => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), words = [];
    let text = "";
    for (let node; (node = walker.nextNode()); ) {
      if (node.parentElement.closest("mark small, mark b")) continue;
      text += node.data.replace(/[\\u061c\\u200e\\u200f]/g, "");
      for (const word of node.data.matchAll(/[\\p{L}\\p{N}]+/gu)) {
        const range = new Range();
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        const line = text.split("\\n").length - node.data.slice(word.index).split("\\n").length;
        words.push([line, range.getBoundingClientRect().left, word[0]]);
      }
    }
    return [text, words.sort((a, b) => a[0] - b[0] || a[1] - b[1]).map(word => word[2])];
  };
  const [text, shown] = layout(element);
  const plain = document.body.appendChild(document.createElement("div"));
  plain.style = "white-space: pre; unicode-bidi: " + (element.dir ? "isolate" : "plaintext");
  plain.dir = element.dir;
  plain.textContent = text;
  const typed = layout(plain)[1];
  plain.remove();
  const torn = [...element.querySelectorAll("mark")].filter(mark => {
    const covered = [...mark.getClientRects()].reduce((sum, box) => sum + box.width, 0);
    return mark.getBoundingClientRect().width > covered + 1;
  });
  return { shown, typed, torn: torn.map(mark => mark.textContent) };
}"""


@pytest.fixture(scope="package")
def browser():
    """Not for the whole session: while Playwright runs, no other test can call `asyncio.run`."""
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        yield driver.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture(scope="package")
def shared_tab(browser):
    return browser.new_page()


@pytest.fixture
def tab(shared_tab):
    """A blank tab of a desktop's width. An error in a page's script fails the test."""
    errors = []

    def note(error):
        errors.append(error)

    shared_tab.goto("about:blank")
    shared_tab.set_viewport_size({"width": 1280, "height": 720})
    shared_tab.on("pageerror", note)
    yield shared_tab
    shared_tab.remove_listener("pageerror", note)
    assert errors == []


@pytest.fixture(scope="session")
def mixed_lines():
    """Lines that mix writing directions, with an entity at each kind of boundary between them."""
    return [
        "[דוד כהן|PER] עובד אצל [Acme Labs|ORG] בעיר [חיפה|LOC] מאז [2019|DATE] .",
        "[Ana|PER] met [דוד כהן|PER] and said שלום [חיפה|LOC] twice",
        "she wrote שלום [2019|DATE] and [דוד כהן|PER] , [حيفا|LOC] then left",
        "[Ana|PER] [Acme Labs|ORG] قال إنه زار [حيفا|LOC] 12 مرة",
        "قالت visit [Acme Labs|ORG] ثم [Ana|PER] , [Acme Labs|ORG] اليوم",
    ]


@pytest.fixture(scope="session")
def reads_as_typed():
    """Checks an element's order of words against the browser's own for the bare text."""

    def check(locator):
        layout = locator.evaluate(_MEASURE_LAYOUT)
        assert layout["shown"] == layout["typed"] != []
        assert layout["torn"] == []

    return check
