"""Measures `scan` on concerts and mixes that it builds from covers80.

The catalog has version 0 of each work, and the tracks of any catalogs given as distractors. A
concert plays other versions, with a pause of noise between them. A mix plays 45 to 90 seconds of
the catalog's own recordings, up to 6% faster or slower, fading into each other. A fifth of the
works are kept out of the catalog, so that a false row has room to appear. Even-numbered works are
for tuning, and odd ones are held out.
"""

import argparse
import json
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

RATE = 11025
RAW = ["-f", "f32le", "-ac", "1", "-ar", str(RATE)]
SONGS_IN_SET = 14
Samples = NDArray[np.float32]


@dataclass
class Played:
    work: int
    start: float
    end: float


def work_of(path: str | Path) -> int | None:
    number = Path(path).parent.name.partition("-")[0]
    return int(number) if number.isdigit() else None


def is_in_catalog(work: int) -> bool:
    return work // 2 % 5 != 4


def decoded(path: Path, speed: float = 1) -> Samples:
    change = f"aresample={RATE},asetrate={round(RATE * speed)}"
    line = ["ffmpeg", "-nostdin", "-v", "error", "-i", str(path), "-af", change, *RAW, "-"]
    return np.frombuffer(subprocess.check_output(line), np.float32)


def songs(kind: str, works: list[Path], random: np.random.Generator) -> Iterator[Samples]:
    for work in works:
        if kind == "concert":
            yield decoded(next(work.glob("1-*")))
            continue
        samples = decoded(next(work.glob("0-*")), random.uniform(0.94, 1.06))
        length = min(round(random.uniform(45, 90) * RATE), len(samples) - 20 * RATE)
        first = random.integers(10 * RATE, len(samples) - length - 10 * RATE + 1)
        ramp = np.arange(length, dtype=np.float32) / (6 * RATE)
        yield samples[first : first + length] * np.minimum(1, np.minimum(ramp, ramp[::-1]))


def build(kind: str, works: list[Path], target: Path) -> list[Played]:
    """Writes the recording, unless it is there, and returns what it plays."""
    truth = target.with_suffix(".json")
    if not truth.exists():
        random = np.random.default_rng(len(works) + sum(target.name.encode()))
        audio, played, start = np.zeros(RATE * 600 * len(works), np.float32), [], 0
        for work, samples in zip(works, songs(kind, works, random), strict=True):
            end = start + len(samples)
            audio[start:end] += samples
            # In a mix, a song gives way in the middle of the fade.
            fade, gap = (0, random.uniform(8, 25)) if kind == "concert" else (3, -6)
            played.append([work_of(work / "x"), start / RATE + fade, end / RATE - fade])
            start = end + round(gap * RATE)
            if gap > 0:
                audio[end:start] = random.normal(0, 0.045, start - end)
        line = ["ffmpeg", "-v", "error", "-y", *RAW, "-i", "-", str(target)]
        subprocess.run(line, input=audio[: max(start, end)].tobytes(), check=True)
        truth.write_text(json.dumps(played))
    return [Played(*row) for row in json.loads(truth.read_text())]


def row_of(truths: list[list[Played]], lists: list[dict[str, Any]], titles: dict[str, int]) -> str:
    """A row is right if it names the work, and over half of it lies in that performance. A
    distractor with the work's title is a version of it."""
    errors, found, false = [], 0, 0
    for truth, answer in zip(truths, lists, strict=True):
        unfound: dict[int | None, Played] = {song.work: song for song in truth}
        for row in answer["segments"]:
            if row["id"] is None:
                continue
            song = unfound.get(titles.get(row.get("title", "").lower(), work_of(row["id"])))
            shared = min(song.end, row["end"]) - max(song.start, row["start"]) if song else 0
            if song and shared > (row["end"] - row["start"]) / 2:
                errors += [abs(row["start"] - song.start), abs(row["end"] - song.end)]
                found += 1
                del unfound[song.work]  # a second row for it is false
            else:
                false += 1
    present = sum(is_in_catalog(song.work) for truth in truths for song in truth)
    hours = sum(truth[-1].end for truth in truths) / 3600
    return f"{found} of {present} | {np.median(errors):.1f} s | {false} in {hours:.1f} h"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("covers80", type=Path, help="in a folder NUMBER-Title for each work")
    parser.add_argument("--work", type=Path, required=True, help="keeps the recordings")
    parser.add_argument("--distractors", type=Path, nargs="*", default=[], help="catalogs")
    parser.add_argument("--program", default="coverseek")
    parser.add_argument("--halves", nargs="+", choices=["even", "odd"], default=["even", "odd"])
    options = parser.parse_args()

    def run(*arguments: object) -> str:
        line = [options.program, *map(str, arguments), "--json", "--quiet"]
        return subprocess.check_output(line, text=True)

    options.work.mkdir(exist_ok=True)
    folders = {work_of(path / "x"): path for path in options.covers80.resolve().iterdir()}
    works = {
        work: path for work, path in folders.items() if work is not None and any(path.glob("1-*"))
    }
    titles = {path.name.partition("-")[2].replace("_", " ").lower(): n for n, path in works.items()}
    catalog = options.work / "-".join(["catalog", *(path.name for path in options.distractors)])
    if not catalog.exists():
        run(
            "add",
            catalog,
            *(next(path.glob("0-*")) for work, path in works.items() if is_in_catalog(work)),
        )
        for other in options.distractors:
            run("merge", catalog, other)

    print(
        "| Works | Recordings | Found | Median error | False rows | Times real time |\n"
        + "|---" * 6
        + "|"
    )
    for half in options.halves:
        own = [path for work, path in sorted(works.items()) if work % 2 == (half == "odd")]
        for kind, rounds in [("concert", 1), ("mix", 2)]:
            files, truths = [], []
            for seed in range(rounds):
                order = [own[i] for i in np.random.default_rng(seed).permutation(len(own))]
                for first in range(0, len(order), SONGS_IN_SET):
                    files.append(options.work / f"{half}-{kind}-{seed}-{first}.wav")
                    truths.append(build(kind, order[first : first + SONGS_IN_SET], files[-1]))
            start = time.perf_counter()
            lists = [json.loads(line) for line in run("scan", catalog, *files).splitlines()]
            pace = sum(truth[-1].end for truth in truths) / (time.perf_counter() - start)
            print(
                f"| {half} | {kind} | {row_of(truths, lists, titles)} | {pace:,.0f} |", flush=True
            )


if __name__ == "__main__":
    main()
