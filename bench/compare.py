"""Times coverseek and its peers in turn, on the same data and cores, and checks their answers.

It times the installed package, and the command that comes with it. docs/performance.md has the
method.
"""

import argparse
import os
import tempfile
import warnings
from pathlib import Path

import cpu_jobs
import overhead
from timing import CORES, Settings, limits

import coverseek

JOBS = {
    "network": cpu_jobs.network,
    "embed": cpu_jobs.embed,
    "search": cpu_jobs.search,
    "segments": cpu_jobs.segments,
    "train": cpu_jobs.train,
    "msd": cpu_jobs.add_msd,
    "audio": cpu_jobs.add_audio,
    "align": cpu_jobs.align,
}


def main() -> None:
    sections = [*JOBS, "python", "gpu"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--msd", type=Path, help="a folder of some hundred MSD files")
    parser.add_argument("--audio", type=Path, help="a folder of some dozen MP3s")
    parser.add_argument("--only", nargs="+", choices=sections, default=sections)
    parser.add_argument("--runs", type=int, default=5, help="of each job that takes seconds")
    parser.add_argument("--scale", type=float, default=1, help="shrinks the generated data")
    options = parser.parse_args()
    if options.scale < 0.02:
        parser.error("the jobs need a scale of 0.02 or more")
    settings = Settings(
        sorted(options.msd.resolve().rglob("*.h5")) if options.msd else [],
        sorted(options.audio.resolve().rglob("*.mp3")) if options.audio else [],
        options.runs,
        options.scale,
    )
    warnings.simplefilter("ignore", coverseek.Notice)
    parts = coverseek.diagnose()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if jobs := [JOBS[name] for name in options.only if name in JOBS]:
            print(f"{parts['cpu'][1]}; {limits()}\n")
            print(f"| Job on {CORES} cores | coverseek | Peer | Its time | Ratio | Of the floor |")
            print("|---|---|---|---|---|---|")
        for job in jobs:
            job(settings)
        if "python" in options.only:
            overhead.print_table(settings)
        if "gpu" in options.only and parts["cuda"][0] == "ok":
            import gpu_jobs  # only this needs PyTorch

            print(f"\n{parts['cuda'][1]}")
            gpu_jobs.print_table(settings, "cuda")
        elif "gpu" in options.only:
            print(f"\nNo GPU table: {parts['cuda'][1]}")


if __name__ == "__main__":
    main()
