"""Where results that can be recomputed, or downloaded again, are kept."""

import os
import tempfile
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

#: All that we write, and so all that `astral cache` clears: the folder may hold other things.
ENTRIES = (
    *(f"{kind}/v*-{'[0-9a-f]' * 20}" for kind in ("features", "labels")),
    f"encoders/v*-{'[0-9a-f]' * 20}*",
    f"vectors/{'[0-9a-f]' * 32}.*",
)


def cache_folder() -> Path:
    """`ASTRAL_CACHE`, or else the platform's cache folder."""
    if chosen := os.environ.get("ASTRAL_CACHE"):
        return Path(chosen).expanduser()
    return writable_or_temporary(user_cache_path("astral"), "astral")


def writable_or_temporary(folder: Path, name: str) -> Path:
    """`folder` if it can be written to or created, and otherwise a temporary folder `name`.

    Many containers run as a user whose home folder is missing or read-only.
    """
    # os.path.exists, unlike Path.exists, does not raise for a folder that may not be entered.
    nearest = next(filter(os.path.exists, (folder, *folder.absolute().parents)))
    if nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK):
        return folder
    return _private_folder(tempfile.gettempdir()) / name


@cache
def _private_folder(parent: str) -> Path:
    """A folder that only this user can write to. Later processes find the same one if they can."""
    if hasattr(os, "getuid"):
        folder = Path(parent, f"astral-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        if folder.lstat().st_uid == os.getuid():
            return folder
    return Path(tempfile.mkdtemp(prefix="astral-", dir=parent))
