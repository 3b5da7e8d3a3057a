"""Refuses an option that takes one value and is given two. Typer would keep the last alone."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand

from astral_allennlp.errors import AstralError


class NoRepeatsCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given: list[Any] = self.make_parser(ctx).parse_args(list(args))[2]
        for option, times in Counter(given).items():
            if times > 1 and not (option.multiple or option.is_flag):
                raise AstralError(
                    f"{option.opts[0]} is given {times} times, and `astral {self.name}` takes "
                    "only one."
                )
        return super().parse_args(ctx, args)
