"""The rules of docs/architecture.md on who may include whom."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]

# A folder includes only itself and those before it.
LAYERS = [
    "base", "chroma", "backend", "kernels", "backend/cpu", "backend/cuda", "input", "input/audio",
    "catalog", "model", "align", "index", "train", "search", "report", "synth", "diagnostics",
]  # fmt: skip
# These are hidden from all others.
USERS = {
    "kernels": ["kernels", "backend/cuda"],
    "backend/cpu": ["backend/cpu"],
    "backend/cuda": ["backend/cuda"],
    "input/audio": ["input/audio"],
}


def includes(*folders):
    """Each source file, as from its include path, with each of the project's headers in it."""
    for folder in folders:
        for path in (ROOT / folder).rglob("*"):
            if path.suffix in {".cpp", ".hpp", ".cu", ".cuh"}:
                for header in re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE):
                    yield Path(str(path.relative_to(ROOT)).removeprefix("src/")), Path(header)


def may_include(user, used):
    if used == "coverseek":
        return True
    if user in {"catalog", "model", "align"} and used == "input":  # they know no file format
        return False
    return user in USERS.get(used, LAYERS[LAYERS.index(used) :])


def test_a_folder_includes_only_those_above_it():
    found = list(includes("src", "kernels"))
    assert {str(file.parent) for file, _ in found} == set(LAYERS)
    assert [pair for pair in found if not may_include(*(str(path.parent) for path in pair))] == []


def test_the_rule_rejects_a_cycle_and_a_look_into_a_device():
    assert not may_include("catalog", "index")
    assert not may_include("align", "backend/cpu")
    assert may_include("search", "catalog")


def test_the_api_the_program_and_the_binding_include_no_private_header():
    found = list(includes("include", "tools/program", "tools/python"))
    assert found
    assert [pair for pair in found if str(pair[1].parent) not in {"coverseek", "."}] == []
