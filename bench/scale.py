"""Runs the whole job on generated catalogs of growing size, and prints each command's cost.

A million tracks take 26 GB of disk. Each catalog is deleted afterwards.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

TEST_TRACKS = 5236
LISTED_TRACKS = 18_196


def measure(program: str, *arguments: object) -> str:
    """Wall and processor time; and the peaks of the process's own memory, and of all it maps."""
    start = time.perf_counter()
    line = [program, *map(str, arguments), "--quiet", "--device", "cpu"]
    process = subprocess.Popen(line, stdout=subprocess.DEVNULL)
    own = 0
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        sizes = re.findall(r"RssAnon:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        own = max([own, *map(int, sizes)])
        time.sleep(min(0.1, 0.002 + (time.perf_counter() - start) / 200))
    _, process.returncode, use = ended
    if process.returncode != 0:
        raise SystemExit(f"{line} failed")
    times = f"{time.perf_counter() - start:,.2f} s | {use.ru_utime + use.ru_stime:,.2f} s"
    return f"{times} | {own / 1024:,.0f} MB | {use.ru_maxrss / 1024:,.0f} MB"


def split_cliques() -> None:
    """As many tracks to test on as the SecondHandSongs lists have, and the rest to train on."""
    header, *rows = Path("cliques.csv").read_text().splitlines(keepends=True)
    work = rows[TEST_TRACKS].split(",")[0]
    cut = next(i for i, row in enumerate(rows) if row.split(",")[0] == work)
    Path("test.csv").write_text("".join([header, *rows[:cut]]))
    Path("train.csv").write_text("".join([header, *rows[cut:]]))


def run_job(program: str, tracks: int) -> None:
    def step(name: str, *arguments: object) -> None:
        print(f"| {tracks:,} | {name} | {measure(program, *arguments)} |", flush=True)

    step("`synth`", "synth", "lib", "--tracks", tracks, "--cliques-out", "cliques.csv")
    split_cliques()
    learn = ("--method", "klda", "--cliques", "train.csv", "-o", "klda")
    step(f"`train` on {min(tracks, LISTED_TRACKS) - TEST_TRACKS:,}", "train", "lib", *learn)
    step("`embed`", "embed", "lib", "--model", "klda")
    step("`eval`", "eval", "lib", "--model", "klda", "--cliques", "test.csv")
    query = ("search", "lib", "--id", "synth0-0000100")
    measure(program, *query)  # so that its files are cached
    step("`search`, default", *query)
    step("`search`, `klda`", *query, "--model", "klda")
    size = sum(path.stat().st_size for path in Path("lib").rglob("*"))
    print(f"| {tracks:,} | {size / tracks / 1000:.1f} kB a track, with both models' vectors |||||")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracks", nargs="*", type=int, default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--program", default="coverseek", help="a name on the PATH, or a full path")
    options = parser.parse_args()
    if min(options.tracks) < 6000:
        parser.error("the job needs 6000 tracks or more")
    print("| Tracks | Command | Time | Processor time | Own memory | With mapped files |")
    print("|---|---|---|---|---|---|")
    for tracks in options.tracks:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            run_job(options.program, tracks)


if __name__ == "__main__":
    main()
