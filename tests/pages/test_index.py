import json

import pytest

from astral_allennlp import AstralError, index_files

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect

CASE = {
    "case/audit.pdf": "😀 [Ana Núñez] met [Bo Li] in [Lima|LOC]. It rained. [Núñez] then paid.",
    "case/mail/1.eml": "[NUNEZ, ANA] joined [Canada Bank|ORG]. [Bo Li] did not.",
    "case/mail/2.eml": "[Cy Li] stayed in [Lima|LOC].",
    "case/mail/3.eml": "[Li] rang.",
}


@pytest.fixture
def visit(tab, tmp_path):
    """Opens an index, and fails the test on a console message or any request but the page's own."""
    source, page, events = tmp_path / "in.jsonl", tmp_path / "index.html", []

    def record(event):
        events.append(str(getattr(event, "url", event)).partition("#")[0])

    def open_page(records, width=1280):
        source.write_text("".join(f"{json.dumps(each)}\n" for each in records))
        if any("error" in each for each in records):
            pytest.raises(AstralError, index_files, source, page)
        else:
            index_files(source, page)
        tab.set_viewport_size({"width": width, "height": 720})
        tab.goto(page.as_uri())
        return tab

    for kind in ("console", "request"):
        tab.on(kind, record)
    yield open_page
    for kind in ("console", "request"):
        tab.remove_listener(kind, record)
    assert set(events) == {page.as_uri()}


@pytest.fixture
def case(tagged):
    records = [tagged(text, path=path) for path, text in CASE.items()]
    for entity, page in zip(records[0]["entities"], [2, 2, 2, 5], strict=True):
        entity["page"] = page
    return records


def test_names_are_listed_by_count_and_found_by_type_and_by_any_spelling(visit, case):
    page = visit(case)
    listed = page.locator("#list bdi")
    expect(listed).to_have_text(["Ana Núñez", "Bo Li", "Lima", "Canada Bank", "Cy Li", "Li"])
    for query, found in {
        "nunez ana": ["Ana Núñez"],
        "NÚÑEZ, A": ["Ana Núñez"],
        "ba": ["Canada Bank"],
        "c": ["Canada Bank", "Cy Li"],
        "(": [],
        "ana": ["Ana Núñez", "Canada Bank"],
    }.items():
        page.fill("#search", query)
        expect(listed).to_have_text(found)
    expect(page.locator("#types small")).to_have_text(["2", "1", "1", "0"])
    page.get_by_role("button", name="Organisations").click()
    expect(listed).to_have_text(["Canada Bank"])
    page.reload()
    expect(listed).to_have_text(["Canada Bank"])


def test_a_name_shows_its_variants_documents_pages_sentences_and_companions(visit, case):
    page = visit(case)
    page.locator("#list a").first.click()
    expect(page.locator(".variants bdi")).to_have_text(["Ana Núñez", "Núñez", "NUNEZ, ANA"])
    sources = ["audit.pdf2 mentions · pages 2, 5", "mail/1.eml1 mention"]
    expect(page.locator(".sources h4")).to_have_text(sources)
    expect(page.locator(".place")).to_have_text(["p. 2", "p. 5"])
    expect(page.locator("mark")).to_have_text(["Ana Núñez", "Núñez", "NUNEZ, ANA"])
    expect(page.locator(".text").nth(1)).to_have_text("Núñez then paid.")
    companions = ["Bo Li1 sentence", "Canada Bank1 sentence", "Lima1 sentence"]
    expect(page.locator(".ranking li")).to_have_text(companions)

    page.get_by_label("1 sentence with Bo Li").click()
    expect(page.locator(".text")).to_have_text(["😀 Ana Núñez met Bo Li in Lima."])
    expect(page.locator("mark")).to_have_text(["Ana Núñez", "Bo Li"])
    page.get_by_role("link", name="audit.pdf").click()
    expect(page.locator(".ranking li")).to_have_text(["Ana Núñez2", "Bo Li1", "Lima1"])
    page.locator("#list a").last.click()
    expect(page.locator(".fuller a")).to_have_text(["Bo Li", "Cy Li"])


def test_the_keyboard_reaches_a_name_and_back_returns_to_its_place_in_the_search(visit, case):
    page = visit(case)
    for key in ["/", "l", "i", "ArrowDown", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("h2")).to_have_text("Lima")
    expect(page.locator("h2")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("h2")).to_have_text("Ana Núñez")
    page.go_back()
    expect(page.locator("h2")).to_have_text("Lima")
    page.go_back()
    expect(page.locator("#search")).to_have_value("li")
    expect(page.locator("#list a").nth(1)).to_be_focused()


def test_a_phone_shows_the_list_or_a_name_and_nothing_off_its_edge(visit, tagged):
    long = "Long" * 40
    page = visit([tagged(f"[{long}|{long}] met [Bo Li].", path=long)], width=390)
    is_too_wide = "document.documentElement.scrollWidth > innerWidth"
    expect(page.locator("#detail")).to_be_hidden()
    assert not page.evaluate(is_too_wide)
    page.locator("#list a").last.click()
    expect(page.locator("h2")).to_be_in_viewport()
    expect(page.locator("#list")).to_be_hidden()
    assert not page.evaluate(is_too_wide)
    page.get_by_role("link", name="All names").click()
    expect(page.locator("#list a").last).to_be_focused()


def test_a_long_list_grows_on_request_and_documents_are_listed_too(visit, tagged):
    page = visit([tagged(f"[N{n:03}|CODE]", path=f"{n}.txt") for n in range(80)])
    expect(page.locator("#list a")).to_have_count(50)
    page.locator("#list").get_by_role("button", name="Show 30 more").click()
    expect(page.locator("#list a").nth(50)).to_be_focused()
    page.get_by_role("link", name="Documents").click()
    page.get_by_label("Search the documents").fill("79")
    page.keyboard.press("Enter")
    expect(page.locator(".text")).to_have_text(["N079"])


def test_users_text_stays_text_and_a_failed_file_is_named(visit, tagged):
    markup = "</script><img src=x onerror=alert(1)><!--&amp;#=%"
    record = tagged(f"[{markup}|ORG] &lt; <b>it", path=markup)
    record["entities"][0]["label"] = markup
    page = visit([record, {"error": markup, "path": "scan.pdf"}])
    expect(page.locator(".warnings li")).to_have_text([f"scan.pdf: {markup}"])
    page.locator("#list a").click()
    expect(page.locator("h2")).to_have_text(markup)
    expect(page.locator(".text")).to_have_text(f"{markup} &lt; <b>it")
    expect(page.locator("img")).to_have_count(0)


def test_an_index_with_no_names_says_so(visit, tagged):
    expect(visit([tagged("It rained.")]).locator("#detail")).to_contain_text("No names were found")


def test_sentences_that_mix_directions_read_as_typed(visit, tagged, mixed_lines, reads_as_typed):
    page = visit([tagged("\n\n".join(mixed_lines))])
    page.get_by_label("Acme Labs, ORG").click()
    expect(page.locator(".text")).to_have_count(3)
    for line in page.locator(".text").all():
        reads_as_typed(line)
