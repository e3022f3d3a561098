"""Writes the model file, and never in the place of a file of another kind."""

import os
from collections.abc import Collection
from pathlib import Path

from safetensors import SafetensorError, safe_open


def holds(path: Path, names: Collection[str]) -> bool:
    try:
        with safe_open(path, "numpy") as file:
            return set(file.keys()) == set(names)
    except SafetensorError:
        return False


def check_output(path: Path, names: Collection[str]) -> None:
    """Exits unless `path` is new, is empty, or holds a network, whose tensors have these names."""
    if not os.access(path.resolve().parent, os.W_OK):
        raise SystemExit(f"{path}: its folder is missing or cannot be written to")
    if not path.exists():
        return
    if not path.is_file() or (path.stat().st_size > 0 and not holds(path, names)):
        raise SystemExit(f"{path}: is not a network, so it will not be replaced")
    if not path.stat().st_mode & 0o222:
        raise SystemExit(f"{path}: is write-protected")


def write_output(path: Path, content: bytes) -> None:
    """A failure leaves the old file as it was."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
