import re


def test_lines_that_mix_directions_read_as_typed(tab, list_tagger, mixed_lines, reads_as_typed):
    text = re.sub(r"\[|\|\w+\]", "", "\n".join(mixed_lines))
    tab.set_content(list_tagger()(text)._repr_html_())
    assert tab.locator("mark").count() == "".join(mixed_lines).count("[")
    reads_as_typed(tab.locator("div"))
