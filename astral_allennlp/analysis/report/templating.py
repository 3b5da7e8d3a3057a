"""Renders the templates of the offline pages, in which every value is escaped."""

from pathlib import Path
from typing import Any

from astral_allennlp.analysis.scoring.terminal import percent, percent_range
from astral_allennlp.errors import import_extra


def render(template: str, *folders: Path, **values: Any) -> str:
    """A template in one of `folders` may include the report's styles and scripts."""
    jinja2 = import_extra("jinja2", "report")
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, Path(__file__).parent / "templates"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters.update(
        percent=percent, percent_range=percent_range, commas="{:,}".format, lookup=dict.get
    )
    return environment.get_template(template).render(**values)
