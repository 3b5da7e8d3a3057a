"""The old home of the training components. `compat.moved` keeps the paths of its modules.

A program that imports all of `plugin` to register our components must get `astral_run` too.
"""

from importlib import import_module

import_module(f"{__name__}.run")
