import pytest

from astral_allennlp.cli.main import build_app

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect

GOLD = """[Ana Silva|PER] left [Lima|LOC]
😀 [Bo|PER] joined [Nordbank|ORG]
prices rose on Monday
[Oslo|LOC] won"""
BASIC = """[Ana|PER|0.6] Silva left [Lima|ORG|0.7]
😀 Bo joined [Nordbank|ORG|0.9]
prices rose on [Monday|LOC|0.8]
[Oslo|ORG|0.5] won"""
FULL = """[Ana Silva|PER|0.9] left [Lima|LOC|0.9]
😀 [Bo|PER|0.9] joined [Nordbank|ORG|0.9]
prices rose on Monday
[Oslo|ORG|0.75] won"""


@pytest.fixture
def visit(tab, render, tmp_path):
    """Opens a report, and fails the test on a console message or any request but the page's own."""
    path = tmp_path / "report.html"
    events = []

    def record(event):
        events.append(getattr(event, "url", event))

    def open_page(*arguments, **options):
        path.write_text(render(*arguments, **options), encoding="utf-8")
        tab.goto(path.as_uri())
        return tab

    kinds = "console", "request"
    for kind in kinds:
        tab.on(kind, record)
    yield open_page
    for kind in kinds:
        tab.remove_listener(kind, record)
    assert set(events) == {path.as_uri()}


def test_errors_are_highlighted_and_filtered_by_kind_type_text_and_model(visit):
    errors = visit(GOLD, {"basic": BASIC, "full": FULL}).locator("#errors")
    kinds = errors.locator(".about b")
    expect(kinds).to_have_text(["Wrong boundary", "Wrong type", "Missed", "Spurious", "Wrong type"])
    expect(errors.locator("mark.absent")).to_have_text(["Bo"])

    errors.locator("[name=type]").select_option(label="LOC")
    expect(kinds).to_have_text(["Wrong type", "Spurious", "Wrong type"])
    errors.locator("[name=kind]").select_option(label="Wrong type")
    expect(errors.locator("mark.wrong")).to_have_text(["LimaORG 0.70", "OsloORG 0.50"])
    errors.locator("[name=search]").fill("LEFT lima")
    expect(errors.locator("mark.gold")).to_have_text(["LimaLOC"])
    expect(errors.locator(".about small")).to_have_text(["line 4"])

    errors.locator("#model").select_option(label="full")
    expect(errors.locator("output")).to_have_text("Nothing to show")
    expect(errors.locator(".kinds b:visible")).to_have_text(["0", "0", "1", "0", "0"])


def test_each_count_lists_that_many_errors_when_clicked(visit):
    errors = visit(GOLD, {"basic": BASIC}).locator("#errors")
    counts = errors.locator("[data-cell], [data-kind] b").all()
    assert len(counts) == 5 + 5
    for count in counts:
        count.click()
        expect(errors.locator("li")).to_have_count(int(count.inner_text()))
    errors.locator(".chip").click()
    expect(errors.locator("li")).to_have_count(5)


def test_models_stand_side_by_side_and_shared_answers_lead_the_disputes(visit):
    page = visit(GOLD, {"basic": BASIC, "full": FULL})
    side = page.locator("#side-by-side")
    expect(side.locator("td")).to_have_text(
        ["Ana SilvaPER", "AnaPER 0.60", "✓ Correct"]
        + ["LimaLOC", "LimaORG 0.70", "✓ Correct"]
        + ["BoPER", "Missed", "✓ Correct"]
        + ["No entity", "MondayLOC 0.80", "✓ Correct"]
    )
    side.locator("[name=show]").select_option("wrong")
    expect(side.locator("td")).to_have_text(["OsloLOC", "OsloORG 0.50", "OsloORG 0.75"])
    top = page.locator("#disputed li").first
    expect(top).to_contain_text("confidence 0.6250")
    expect(top.locator(".who")).to_have_text(["Gold", "2 of 2 models"])


def test_thousands_of_errors_are_drawn_a_page_at_a_time(visit):
    gold = "\n".join(f"[w{number}|X] here" for number in range(3000))
    page = visit(gold, {"a": gold.replace("|X", "|Y|0.5")})
    errors = page.locator("#errors")
    errors.get_by_label("Next page").click()
    expect(errors.locator("output")).to_have_text("9–16 of 3,000")
    expect(errors.locator("mark.gold").first).to_have_text("w8X")
    assert page.locator("*").count() < 1500


def test_a_long_sentence_is_shortened_until_asked_for(visit):
    text = "first " + "word " * 200 + "{} " + "word " * 200 + "last"
    item = visit(text.format("[Ana|PER]"), {"a": text.format("Ana")}).locator("#errors li")
    expect(item.locator("mark.gold")).to_have_text("AnaPER")
    expect(item).not_to_contain_text("last")
    item.get_by_title("Show the whole sentence").first.click()
    expect(item.locator(".text").last).to_have_text(text.format("Ana"))


def test_an_entity_across_two_gold_sentences_is_shown_whole(visit):
    page = visit("in [St.|LOC]\nLouis today", {"a": "in [St. Louis|LOC] today"})
    expect(page.locator("#errors .text")).to_have_text(
        ["in St.LOC Louis today", "in St. LouisLOC today"]
    )


def test_markup_in_words_labels_names_and_warnings_stays_text(visit):
    markup = "</script><!--\"'><blink>$x^$</blink>{{1+1}}"
    models = {markup: f"[{markup}|Y|0.5] b", "other": f"{markup} [b|{markup}]"}
    page = visit(f"[{markup}|{markup}] b", models, warnings=[markup])
    expect(page.locator("#errors mark.gold")).to_have_text(markup * 2)
    expect(page.locator(".summary tbody th").first).to_have_text(markup)
    expect(page.locator(".warnings li")).to_have_text(markup)
    expect(page.locator("blink")).to_have_count(0)


def test_a_file_without_entities_gives_a_working_page(visit):
    page = visit("no names", {"a": "no names", "b": "no names"})
    expect(page.locator("output")).to_have_text(["Nothing to show"] * 2)


@pytest.mark.parametrize("side", ["errors", "side-by-side"])
def test_lines_that_mix_directions_read_as_typed(visit, mixed_lines, reads_as_typed, side):
    gold = "\n".join(mixed_lines[1:] if side == "errors" else mixed_lines[:4])
    models = {"a": gold.replace("|PER", "|ORG|0.5"), "b": gold}
    lines = visit(gold, models).locator(f"#{side} .text").all()
    assert len(lines) >= 4
    for line in lines:
        reads_as_typed(line)


def test_a_search_marks_its_matches_and_never_joins_two_words(visit):
    sentences = [
        "this is [😀|X] it",
        "😀 [ISIS|X] 's aim",
        "[北 京|X] 大 学",
        "[Bo|X] did n't (go)",
        "[Al|X] “Zoe\u0308’s”",
    ]
    gold = "\n".join(sentences)
    errors = visit(gold, {"a": gold.replace("|X", "|Y")}).locator("#errors")
    for query, marked in {
        "isis": ["ISIS"],
        "ISIS's": ["ISIS", " 's"],
        " this  is": ["this is"],
        "京大": ["京", " 大"],
        "didn't (": ["did n't ("],
        "didn’t": ["did n't"],
        '"Zoë\'s"': ["“Zoe\u0308’s”"],
        "IS IS ai": [],
    }.items():
        errors.locator("[name=search]").fill(query)
        expect(errors.locator("li")).to_have_count(len(marked[:1]))
        expect(errors.locator(".match")).to_have_text(marked * 2)  # the gold line and the model's


def test_a_match_far_from_the_error_is_brought_into_view(visit):
    text = "{} " + "word " * 200 + "needle"
    errors = visit(text.format("[Ana|PER]"), {"a": text.format("Ana")}).locator("#errors")
    errors.locator("[name=search]").fill("needle")
    expect(errors.locator(".match")).to_have_count(2)


def test_a_search_says_where_the_matches_that_it_does_not_list_are(visit):
    page = visit(
        f"{GOLD}\nall is well", {"a": f"{BASIC}\nall is well", "b": f"{FULL}\nall is well"}
    )
    side, errors = page.locator("#side-by-side"), page.locator("#errors")
    side.locator("[name=search]").fill("is well")
    expect(side.locator(".hint")).to_contain_text("The filters hide 1 matching sentence.")
    side.get_by_text("Show it").click()
    expect(side.locator(".match")).to_have_text(["is well"])
    errors.locator("[name=search]").fill("is well")
    expect(errors.locator(".hint")).to_contain_text("in 1 sentence, with no error")
    errors.locator("[name=search]").fill("Paris")
    expect(errors.locator(".hint")).to_have_text("No sentence holds this text.")


def test_a_cell_that_counts_more_entities_than_it_lists_errors_says_why(visit):
    errors = visit("[Ana Silva|PER] left", {"a": "[Ana|PER] [Silva|PER] left"}).locator("#errors")
    cell = errors.get_by_title("Other boundary → PER")
    expect(cell).to_have_text("2")
    cell.click()
    expect(errors.locator("li")).to_have_count(1)
    expect(errors.locator(".hint")).to_contain_text("These 2 entities make 1 error")


def test_a_dispute_shows_only_what_all_its_models_said(visit):
    text = "[Oslo|{}] beat [Lima|LOC] on {}"
    models = {"a": text.format("ORG", "[Monday|PER]"), "b": text.format("ORG", "Monday")}
    line = visit(text.format("LOC", "Monday"), models).locator("#disputed .text").last
    expect(line.locator("mark")).to_have_text(["OsloORG", "LimaLOC"])


def test_back_restores_the_filters_with_their_lists(visit):
    page = visit(GOLD, {"basic": BASIC, "full": FULL})
    page.locator("#model").select_option(label="full")
    page.locator("[data-cell]:visible").click()
    page.locator("#side-by-side [name=show]").select_option("wrong")
    page.locator("#disputed [name=search]").fill("Monday")
    page.get_by_role("link", name="Errors").click()
    page.goto("about:blank")
    for _ in "to the page", "to before the link":
        page.go_back()
        expect(page.locator("#disputed [name=search]")).to_have_value("Monday")
        expect(page.locator("output")).to_have_text(["1–1 of 1"] * 3)
        expect(page.locator("#errors .who").last).to_have_text("full")
        expect(page.locator(".chip")).to_have_text("LOC → ORG")


def test_every_pair_of_models_is_judged(visit):
    def model(errors):
        return "\n".join(["[a|Y]"] * errors + ["[a|X]"] * (40 - errors))

    page = visit(model(0), {"poor": model(20), "best": model(0), "good": model(1)})
    verdicts = [" ".join(text.split()) for text in page.locator(".pairs li").all_inner_texts()]
    assert [verdict.partition(" 95%")[0] for verdict in verdicts] == [
        "best leads good +2.50, could be noise",
        "best leads poor +50.00, more than noise",
        "good leads poor +47.50, more than noise",
    ]


def test_no_figure_or_verdict_is_off_a_phones_screen(visit, tab):
    tab.set_viewport_size({"width": 360, "height": 640})
    visit(GOLD, {"basic": BASIC, "full": FULL, "a-third-model-with-a-long-name": FULL})
    beyond = (
        "cells => cells.filter(c => c.getBoundingClientRect().right > 360).map(c => c.innerText)"
    )
    assert tab.locator("td, li, nav a, select, .pager").evaluate_all(beyond) == []
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_a_nested_report_marks_only_the_inner_entity_that_is_wrong(report):
    words = "Bank B-ORG O\nof I-ORG O\nPeru I-ORG {}\nleft O O\n\n"
    files = (
        "word tag nested_tag_1\n" + "".join(map(words.format, inner))
        for inner in (("B-LOC", "B-LOC"), ("O", "B-PER"))
    )
    tab = report(*files, options=["--nested", "--all-types"])
    errors = tab.locator("#errors")
    expect(errors.locator(".about b")).to_have_text(["Missed", "Wrong type"])
    expect(errors.locator("mark mark.absent")).to_have_text(["Peru"])
    expect(errors.locator("mark.gold")).to_have_text(["PeruLOC"] * 2)
    expect(errors.locator("mark.wrong")).to_have_text(["PeruPER"])
    expect(errors.locator(".text").first).to_have_text("Bank of PeruLOCORG left")
    expect(tab.locator("#scores")).to_contain_text("All inner")


@pytest.fixture
def report(tab, tmp_path):
    """Runs the command on files with this content, the gold one first, and opens its page."""

    def run(*contents, options=()):
        paths = [tmp_path / name for name in ("gold", "a", "b")[: len(contents)]]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(content)
        arguments = ["report", *paths, *options, "--force", "-o", tmp_path / "report.html"]
        build_app()(list(map(str, arguments)), standalone_mode=False)
        tab.goto(arguments[-1].as_uri())
        return tab

    return run


BANK = "word tag nested_tag_1\nBank B-ORG O\nof I-ORG O\nPeru I-ORG B-LOC\n"


def test_side_by_side_marks_a_missed_inner_entity_even_in_a_mistyped_outer_one(report):
    outer_only = BANK.replace("B-LOC", "O")
    page = report(BANK, outer_only, outer_only.replace("ORG", "LOC"), options=["--nested"])
    expect(page.locator("#side-by-side td mark.absent")).to_have_text(["Perumissed LOC"] * 2)


def test_a_type_that_gold_does_not_label_is_named_and_is_in_no_list(report):
    page = report("Ana B-PER\ntoday O\n", "Ana B-PER\ntoday B-DATE\n")
    expect(page.locator(".set-apart")).to_contain_text("a's DATE (1).")
    expect(page.locator("#errors output")).to_have_text("Nothing to show")
    expect(page.locator(".types tbody th")).to_have_text(["PER"])


def test_a_model_with_none_of_the_gold_types_gets_a_sentence_and_no_empty_chart(visit):
    page = visit("[Ana|PER] left", {"a": "[Ana|person|0.9] left"})
    expect(page.locator("#scores .warnings")).to_contain_text(
        "It has person, and the gold file has PER."
    )
    expect(page.locator("#thresholds")).to_have_count(0)


def test_a_stray_type_leads_the_disputes(visit):
    page = visit("[Ana|PER] met [Bo|person]", {"a": "[Ana met|PER|0.9] Bo"})
    expect(page.locator("#disputed mark.gold")).to_have_text(["Boperson", "AnaPER"])
    expect(page.locator("#disputed li").first).to_contain_text("a stray type")


def test_on_a_phone_bars_have_one_scale_rows_keep_their_names_and_charts_are_readable(visit, tab):
    tab.set_viewport_size({"width": 390, "height": 800})
    gold = " ".join(f"[w|TYPE_{number}]" for number in range(14))
    visit(gold, dict.fromkeys("ab", gold.replace("]", "|0.9]")))
    widths = "tracks => tracks.map(track => track.getBoundingClientRect().width)"
    assert len(set(tab.locator(".bar div").evaluate_all(widths))) == 1
    name = tab.locator(".confusion th[scope=row]").first
    before = name.bounding_box()["x"]
    assert (
        tab.locator(".breakdown .scroll").first.evaluate("e => (e.scrollLeft = 999, e.scrollLeft)")
        > 100
    )
    assert name.bounding_box()["x"] == pytest.approx(before, abs=2)
    corner = tab.locator(".corner").first
    corner.scroll_into_view_if_needed()
    on_top = """cell => {
      const box = cell.getBoundingClientRect();
      return [...Array(20).keys()].every(
        n => document.elementFromPoint(box.right - 2 - 2 * n, box.bottom - 10) === cell);
    }"""
    assert corner.evaluate(on_top)
    sizes = """texts => texts.map(text =>
      parseFloat(getComputedStyle(text).fontSize) * text.ownerSVGElement.getScreenCTM().a)"""
    assert min(tab.locator("svg text").evaluate_all(sizes)) >= 11


def test_a_filter_is_kept_by_name_or_cleared_when_the_report_is_written_again(
    visit, render, tmp_path
):
    page = visit("[a|LOC] [b|PER]", {"old": "[a|PER] b"})
    page.get_by_title("LOC → PER").click()
    page.locator("[name=type]").select_option(label="LOC")
    for gold, kept in ("[a|LOC] [b|DATE]", ["LOC", "LOC → PER"]), ("[a|ORG] [b|DATE]", ["All", ""]):
        (tmp_path / "report.html").write_text(render(gold, {"new": "[a|PER] b"}), encoding="utf-8")
        page.reload()
        expect(page.locator("[name=type] :checked, .chip")).to_have_text(kept)


def test_a_sentence_is_laid_out_by_its_own_script_and_an_arrow_points_to_what_was_found(visit):
    text = "[Acme|{}] فتحت مكتبا جديدا"
    page = visit(text.format("شركة"), {"a": text.format("مكان")})
    expect(page.locator("#errors .text").first).to_have_attribute("dir", "rtl")
    page.locator("[data-cell]").click()
    left_of = """(chip, word) => {
      const range = new Range(), at = chip.textContent.indexOf(word);
      range.setStart(chip.firstChild, at);
      range.setEnd(chip.firstChild, at + word.length);
      return range.getBoundingClientRect().left;
    }"""
    gold, found = (page.locator(".chip").evaluate(left_of, word) for word in ("شركة", "مكان"))
    assert gold < found


def test_focus_and_history_follow_the_choice_of_a_cell(visit):
    page = visit(GOLD, {"basic": BASIC})
    cell, count = page.get_by_role("button", name="LOC → ORG: 2"), page.locator("#errors output")
    cell.press("Enter")
    expect(page.locator("#errors .listing")).to_be_focused()
    expect(count).to_be_in_viewport()
    expect(count).to_have_text("1–2 of 2")
    page.go_back()
    expect(count).to_have_text("1–5 of 5")
    expect(cell).to_be_focused()
    page.go_forward()
    expect(count).to_have_text("1–2 of 2")
