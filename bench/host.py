"""Times the host's part of large GPU jobs, with no GPU.

A stand-in takes the place of the CUDA back end. It gathers and returns the data as that does, and
computes nothing, so what is left is reading, committing, naming and printing. It needs the build of
tools/test.sh. A million tracks take 26 GB of disk, and 17 GB of memory to keep their chroma
cached.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path


def install(build: Path) -> None:
    """Puts the program in the current folder, with the stand-in as its CUDA module and driver."""
    shutil.copy(build / "coverseek", ".")
    Path("libcoverseek_algebra.so").symlink_to(build / "libcoverseek_algebra.so")
    for name in ("libcoverseek_cuda.so", "libcuda.so.1"):
        Path(name).symlink_to(build / "libstand_in_gpu.so")
    os.environ.update(LD_LIBRARY_PATH=os.getcwd(), COVERSEEK_STAND_IN="idle")


def seconds_of(*arguments: object, device: str = "cpu") -> float:
    start = time.perf_counter()
    line = ["./coverseek", *map(str, arguments), "--device", device]
    subprocess.run(line, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--tracks", type=int, default=1_000_000)
    parser.add_argument("--catalog", type=Path, help="of `synth`, to use up in place of a new one")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    build = options.build.resolve()
    given = options.catalog and options.catalog.resolve()

    def report(job: str, times: list[float]) -> None:
        seconds = statistics.median(times)
        print(f"| {job} | {seconds:.3g} s | {options.tracks / seconds:,.0f} |", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        install(build)
        seconds_of("synth", "known", "--tracks", 500, "--cliques-out", "known.csv")
        seconds_of("train", "known", "--method", "klda", "--cliques", "known.csv", "-o", "klda")
        if given:
            Path("lib").symlink_to(given)
        else:
            seconds_of("synth", "lib", "--tracks", options.tracks)
        print(f"| Job on {options.tracks:,} tracks | Time | Tracks a second |\n|---|---|---|")
        # The command's own start is the same for any number of queries.
        queries = [word for track in range(21) for word in ("--id", f"synth0-{track:07}")]
        search = ("search", "lib", "--rerank", "all")
        times = [
            (
                seconds_of(*search, *queries, device="cuda")
                - seconds_of(*search, *queries[:2], device="cuda")
            )
            / 20
            for _ in range(options.runs)
        ]
        report("One more query that aligns all, resident", times)
        for model in ("seek", "ftm", "klda"):
            times = []
            for _ in range(options.runs):
                seconds_of("remove", "lib", "--model", model)
                times.append(seconds_of("embed", "lib", "--model", model, device="cuda"))
            report(f"`embed` with `{model}`", times)
        for_all = ("search", "lib", "--all", "--model", "klda", "--json")
        times = [seconds_of(*for_all, device="cuda") for _ in range(options.runs)]
        report("Top 10 for all, as JSON", times)


if __name__ == "__main__":
    main()
