"""What `--rules` may name: a file, `TYPE=FILE`, either after `ignore-case:`, or a bundled set."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from astral_allennlp.errors import AstralError
from astral_allennlp.files import AnyPath

#: Each bundled set is some of the types of `personal`, or else all of them.
BUNDLED = {"contacts": {"EMAIL", "PHONE", "URL"}, "personal": None}
_IGNORE_CASE = "ignore-case:"
_LIST = re.compile(r"(\w[\w .:-]*)=(.+)", re.DOTALL)


@dataclass(frozen=True)
class RuleSource:
    """It need not exist yet: a saved pipeline's settings name files that it has since copied.

    >>> RuleSource.parse("ignore-case:DRUG=drugs.txt")
    RuleSource(name='drugs.txt', label='DRUG', ignores_case=True, is_bundled=False)
    """

    #: The path of a file, or the name of a bundled set.
    name: str
    #: If the file is a plain list of phrases, their type.
    label: str | None = None
    ignores_case: bool = False
    is_bundled: bool = False

    @classmethod
    def parse(cls, written: "AnyPath | RuleSource") -> "RuleSource":
        """A file that exists wins over any other reading of its name."""
        if isinstance(written, RuleSource):
            return written
        name = os.fspath(written)
        if _is_file(name):
            return cls(name)
        ignores_case, name = name.startswith(_IGNORE_CASE), name.removeprefix(_IGNORE_CASE)
        if not _is_file(name) and (listed := _LIST.fullmatch(name)):
            return cls(listed[2], listed[1].strip(), ignores_case)
        return cls(name, None, ignores_case, is_bundled=name in BUNDLED and not _is_file(name))

    def __str__(self) -> str:
        return _IGNORE_CASE * self.ignores_case + f"{self.label}=" * bool(self.label) + self.name

    def find_file(self) -> Path:
        if not _is_file(self.name):
            raise AstralError(
                f"{self.name}: there is no such file of rules. "
                f"The bundled ones are: {', '.join(BUNDLED)}."
            )
        return Path(self.name).expanduser()

    def moved_to(self, path: AnyPath) -> "RuleSource":
        """The same rules, read from a copy of their file. A bundled set has none, and stays."""
        return self if self.is_bundled else replace(self, name=os.fspath(path))


#: What redaction always applies, though there be a file called `personal`.
PERSONAL_RULES = RuleSource("personal", is_bundled=True)


def rule_files(written: Iterable[AnyPath]) -> list[Path]:
    """The files that these values of `--rules` read."""
    return [each.find_file() for each in map(RuleSource.parse, written) if not each.is_bundled]


def _is_file(name: str) -> bool:
    return Path(name).expanduser().is_file()
