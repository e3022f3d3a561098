"""The training data: the arrangements in Lakh's clean_midi folder, as stems of beat chroma."""

import csv
import re
import subprocess
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FEWEST_BEATS = 64  # that sound
MOST_BEATS = 1200  # what comes later is more often a damaged file's silence than music
LEVELS = 255  # a stem is kept in bytes, as LEVELS * sqrt(value)

Stems = NDArray[np.uint8]  # beats × (bass, lines, chords) × 12


@dataclass(frozen=True)
class Arrangement:
    path: Path
    song: str  # the same for all arrangements of one artist's song
    title: str  # the same for all songs of one title, which may be covers of each other


def key_of(name: str) -> str:
    """An artist or a title without its case, accents, punctuation, spaces and a first "the"."""
    name = unicodedata.normalize("NFKD", name).lower().replace("&", "and")
    return re.sub(r"^the |[\W_]", "", name)


def found_in(folder: Path) -> list[Arrangement]:
    """By their paths: Artist/Title.mid, Artist/Title.1.mid and so on."""
    arrangements = []
    for path in sorted(folder.rglob("*.[Mm][Ii][Dd]")):
        title = key_of(re.sub(r"\.\d+$", "", path.stem))
        arrangements.append(Arrangement(path, f"{key_of(path.parent.name)}/{title}", title))
    return arrangements


def listed_in(listing: Path, folder: Path) -> list[Arrangement]:
    with open(listing, encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, restval="")
        if not {"path", "clique", "title_key"} <= set(rows.fieldnames or []):
            raise SystemExit(f"{listing}: needs the columns path, clique and title_key")
        arrangements = [
            Arrangement(
                folder / row["path"].removeprefix("clean_midi/"), row["clique"], row["title_key"]
            )
            for row in rows
        ]
    for arrangement in arrangements:
        if not arrangement.path.is_file():
            raise SystemExit(f"{listing}: names {arrangement.path}, which is not a file")
    return arrangements


def stems_of(program: Path, arrangement: Arrangement) -> Stems | None:
    """None if coverseek refuses the file, or if it is too short to learn from."""
    result = subprocess.run([program.absolute(), arrangement.path], capture_output=True)
    if result.returncode != 0:
        return None
    values = np.frombuffer(result.stdout).reshape(3, -1, 12).swapaxes(0, 1)[:MOST_BEATS]
    if values.any((1, 2)).sum() < FEWEST_BEATS:
        return None
    stems: Stems = np.round(LEVELS * np.sqrt(values)).astype(np.uint8)
    return stems


def read(arrangements: list[Arrangement], program: Path, threads: int) -> dict[Arrangement, Stems]:
    """The usable ones. `program` is coverseek-midi-stems, which has the MIDI front end's code."""
    with ThreadPoolExecutor(threads) as pool:
        found = zip(arrangements, pool.map(partial(stems_of, program), arrangements), strict=True)
        return {arrangement: stems for arrangement, stems in found if stems is not None}
