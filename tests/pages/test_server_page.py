import re
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.deploy.conftest import NAMES

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect

PREFIX = "/tools/ner"


class Proxy(BaseHTTPRequestHandler):
    """Serves `server.backend` under PREFIX, unless `server.failure` is a status to answer with."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status = self.server.failure or (None if self.path.startswith(PREFIX) else 404)
        headers, content = {"content-type": "text/html"}, b"<html><h1>The proxy's page</h1></html>"
        if not status:
            path = self.path.removeprefix(PREFIX) or "/"
            reply = self.server.backend.request(self.command, path, content=body)
            status, headers, content = reply.status_code, reply.headers, reply.content
        self.send_response(status)
        for name in {"content-type", "location"} & set(headers):
            self.send_header(name, headers[name])
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def proxy(serve):
    with ExitStack() as stack:
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Proxy))
        server.backend, server.failure = serve(), None
        server.url = f"http://127.0.0.1:{server.server_port}{PREFIX}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        stack.callback(server.shutdown)
        yield server


def submit(tab, text, client=None):
    if client:
        tab.goto(str(client.base_url))
    tab.fill("textarea", text)
    tab.press("textarea", "Control+Enter")
    expect(tab.locator("#tag")).to_be_enabled(timeout=30_000)
    return tab.locator("#status")


def test_markup_stays_text_and_highlights_are_right_after_emoji(tab, serve):
    text = "😀😀 <img src=x> <b>bold</b> &amp;\n\nAna left Lima."
    expect(submit(tab, text, serve())).to_have_text("2 entities")
    expect(tab.locator("#tagged mark")).to_have_text(["Ana", "Lima"])
    expect(tab.locator("td:first-child")).to_have_text(["Ana", "Lima"])
    assert tab.text_content("#tagged") == text
    assert tab.locator("main img, main b").count() == 0


def test_lines_that_mix_directions_read_as_typed(tab, serve, mixed_lines, reads_as_typed):
    submit(tab, re.sub(r"\[|\|\w+\]", "", "\n".join(mixed_lines)), serve())
    expect(tab.locator("#tagged mark")).to_have_count("".join(mixed_lines).count("["))
    reads_as_typed(tab.locator("#tagged"))


def test_an_empty_box_and_a_refusal_are_explained(tab, serve):
    expect(submit(tab, " \n", serve(body=1000))).to_have_text("Type or paste some text first.")
    expect(submit(tab, "word " * 300)).to_have_text(
        "Not tagged: the text is too long for this server. Tag a part at a time."
    )
    expect(submit(tab, "word")).to_have_text("No entities")


def test_a_failing_proxy_and_a_stopped_server_are_explained(tab, proxy):
    tab.goto(f"{proxy.url}/")
    expect(submit(tab, "Ana")).to_have_text("1 entity")
    proxy.failure = 502
    expect(submit(tab, "Ana")).to_have_text("Not tagged: the server is not answering (HTTP 502).")
    expect(tab.locator("#tagged")).to_be_hidden()
    proxy.failure = 200  # as a sign-in page does
    expect(submit(tab, "Ana")).to_contain_text("did not come from the tagger")
    proxy.shutdown()
    proxy.server_close()
    expect(submit(tab, "Ana")).to_contain_text("the server cannot be reached")


def test_the_page_and_the_api_docs_work_behind_a_path_prefix(tab, proxy):
    requested = []

    def note(request):
        requested.append(request.url)

    tab.on("request", note)
    tab.goto(proxy.url)
    expect(submit(tab, "Ana")).to_have_text("1 entity")
    tab.get_by_text("API docs").click()
    paths = tab.locator(".opblock-summary-path")
    expect(paths).to_have_text(["/predict", "/health"], timeout=30_000)
    paths.first.click()
    tab.get_by_text("Try it out").click()
    tab.get_by_text("Execute").click()
    expect(tab.locator(".live-responses-table")).to_contain_text('"label": "LOC"', timeout=30_000)
    tab.remove_listener("request", note)
    assert all(url.startswith((proxy.url, "data:")) for url in requested)


def test_labels_stay_whole_on_a_phone(tab, serve, list_tagger, tmp_path):
    name = "The International Federation of Amalgamated Lighthouse Keepers"
    (tmp_path / "rules.csv").write_text(f"label,pattern\nTRADE_UNION,{name}\n")
    tab.set_viewport_size({"width": 360, "height": 640})
    submit(tab, f"Ana joined {name}", serve(list_tagger(rules=tmp_path / "rules.csv")))
    types = tab.locator("td:nth-child(2)")
    expect(types).to_have_text(["PER", "TRADE_UNION"])
    lines = "cell => (r = new Range(), r.selectNodeContents(cell), r.getClientRects().length)"
    assert [cell.evaluate(lines) for cell in types.all()] == [1, 1]
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_redacted_text_shows_its_placeholders_and_the_types_of_rules(tab, serve, list_tagger):
    client = serve(list_tagger(rules="contacts", redact=True, number_people=True))
    expect(submit(tab, "Ana is at ana@example.org", client)).to_have_text("2 entities redacted")
    expect(tab.locator("#tagged mark:not([data-label])")).to_have_text(["[PER_1]", "[EMAIL]"])
    expect(tab.locator("#labels")).to_contain_text("EMAIL")


def test_entities_that_nest_or_cross_are_all_drawn_over_the_same_text(tab, serve, monkeypatch):
    monkeypatch.setitem(NAMES, ("Labs",), ("LOC", 0.9))
    monkeypatch.setitem(NAMES, ("Labs", "Two"), ("DATE", 0.9))
    expect(submit(tab, "At Acme Labs Two now.", serve())).to_have_text("3 entities")
    expect(tab.locator("#tagged > mark")).to_have_text(["Acme Labs", " Two"])
    expect(tab.locator("#tagged mark mark")).to_have_text(["Labs", "Labs"])
    assert tab.text_content("#tagged") == "At Acme Labs Two now."


def test_a_server_that_hangs_gets_a_message_and_the_request_can_be_cancelled(
    tab, serve, list_tagger
):
    tagger, go = list_tagger(), threading.Event()
    predict = tagger.backend.predict
    tagger.backend.predict = lambda *given, **extras: go.wait(60) and predict(*given, **extras)
    client = serve(tagger)
    tab.goto(str(client.base_url))
    tab.evaluate("(wait => { setTimeout = (f, ms, x) => wait(f, ms / 50, x); })(setTimeout)")
    tab.fill("textarea", "Ana")
    tab.click("#tag")
    expect(tab.locator("#status")).to_contain_text("No answer yet")
    tab.get_by_role("button", name="Cancel").click()
    expect(tab.locator("#status")).to_have_text("Cancelled.")
    go.set()
    expect(submit(tab, "Ana")).to_have_text("1 entity")
    expect(tab.locator("#cancel")).to_be_hidden()


def test_a_long_text_is_drawn_a_part_at_a_time_with_nothing_cut_or_lost(tab, serve):
    # The last space of the first 20,000 characters is inside a name.
    text = "x " * 9996 + "😀 Acme Labs " + "and so Ana left. " * 1500
    expect(submit(tab, text, serve())).to_have_text("1,501 entities")
    expect(tab.locator("#tagged mark")).to_have_text(["Acme Labs"])
    parts, marks = [], 0
    for number in 1, 2, 3:
        expect(tab.locator("output")).to_have_text(f"Part {number} of 3")
        parts.append(tab.text_content("#tagged"))
        marks += tab.locator("#tagged mark").count()
        tab.locator("#next").evaluate("button => button.click()")
    assert ("".join(parts), marks) == (text, 1501)
    expect(tab.locator("#next")).to_be_disabled()


def test_highlights_are_marked_as_out_of_date_while_the_text_differs(tab, serve):
    status = submit(tab, "Ana", serve())
    tab.fill("textarea", "Anagram")
    expect(status).to_contain_text("out of date")
    expect(tab.locator("#tagged")).to_have_css("filter", "grayscale(1)")
    tab.fill("textarea", "Ana")
    expect(status).to_have_text("1 entity")
    expect(tab.locator("#tagged")).to_have_css("filter", "none")


def test_the_legend_follows_a_server_that_restarts_with_other_types(tab, proxy, serve, list_tagger):
    tab.goto(proxy.url)
    expect(tab.locator("#labels mark")).to_have_text(["DATE", "LOC", "ORG", "PER"])
    proxy.backend = serve(list_tagger(types=["PER"]))
    submit(tab, "Ana")
    expect(tab.locator("#labels mark")).to_have_text(["PER"])
