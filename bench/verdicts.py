"""Measures how often a default search's verdicts are right, on real recordings.

The collections and the options are those of accuracy.py. It also needs the program ffmpeg. Clips
and copies are made from covers80's odd-numbered works, which are held out.
"""

import subprocess
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from accuracy import Collections, Query, collection_options

import coverseek
from coverseek import Answer, Catalog, Runtime, Searcher, Track

Rows = Iterator[tuple[str, str]]


def count(outcomes: Iterable[bool]) -> str:
    return f"{sum(found := list(outcomes))} of {len(found)}"


def told(answer: Answer) -> set[str]:
    return {match.id for match in answer.matches if match.alignment and match.alignment.is_cover}


def covers(catalog: Catalog, queries: list[Query], runtime: Runtime) -> Rows:
    answers = Searcher(catalog, runtime=runtime).search_ids([query.track.id for query in queries])
    both = list(zip(queries, answers, strict=True))
    for name, halves in [("A query", (0, 1)), ("A held-out one", (1,))]:
        some = [(q, a) for q, a in both if q.covers and q.number % 2 in halves]
        yield f"{name} is told of its cover", count(bool(told(a) & q.covers) for q, a in some)
    yield "A query is told of another work", count(bool(told(a) - q.covers) for q, a in both)
    verdicts = [[m.alignment.verdict for m in a.matches if m.alignment] for a in answers]
    yield "A query is told of a copy", count("copy" in v for v in verdicts)


def strangers(billboard: Catalog, runtime: Runtime) -> Rows:
    titles = {info.id: info.title for info in billboard.list_tracks()}
    answers = Searcher(billboard, runtime=runtime).search_all()
    wrong = (any(titles[id] != titles[answer.query] for id in told(answer)) for answer in answers)
    yield "A Billboard recording is told of one with another title", count(wrong)


def loops(billboard: Catalog, folder: Path, runtime: Runtime) -> Rows:
    """Each catalog has 100 loops of one period, cut from different songs, with some noise."""
    random = np.random.default_rng(0)
    tracks = {track.title: track for track in map(billboard.track, billboard.ids())}
    songs = [track.chroma for track in tracks.values() if len(track.chroma) > 300]
    for period in (4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128):
        made = []
        for song in random.choice(len(songs), 100, replace=False):
            chroma = np.resize(songs[song][100 : 100 + period], (random.integers(300, 700), 12))
            noise = random.lognormal(0, random.choice([0, 0.1, 0.25]), chroma.shape)
            made.append(Track(chroma * noise, id=str(song)))
        catalog = Catalog(folder / f"loops-{period}", create=True)
        catalog.add_tracks(made, runtime=runtime)
        answers = Searcher(catalog, runtime=runtime).search_all()
        yield f"A loop of {period} beats is told of a cover", count(a.has_cover for a in answers)


def copies(catalog: Catalog, queries: list[Query], folder: Path, runtime: Runtime) -> Rows:
    changes = {
        f"A recording at {speed} times its speed": f"aresample=8000,asetrate={8000 * speed:.0f}"
        for speed in (0.8, 1.25, 1.35)
    } | {f"A clip of {length} s": f"atrim=start=60:duration={length}" for length in (10, 20)}
    sources = {query.number: query.track.id for query in queries if query.number % 2 == 1}
    searcher, file = Searcher(catalog, runtime=runtime), folder / "copy.wav"

    def is_found(source: str, change: str) -> bool:
        line = ["ffmpeg", "-nostdin", "-v", "error", "-y", "-i", source, "-af", change, str(file)]
        subprocess.run(line, check=True)
        best = searcher.search(file, 1).matches[0]
        return best.id == source and best.alignment is not None and best.alignment.verdict == "copy"

    for name, change in changes.items():
        yield (
            f"{name} is told of its source as a copy",
            count(is_found(id, change) for id in sources.values()),
        )


def main() -> None:
    options = collection_options(__doc__).parse_args()
    warnings.simplefilter("ignore", coverseek.Notice)
    runtime = Runtime(options.device)
    collections = Collections(options, runtime)
    test = collections.covers80
    print("| Test | Result |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for rows in (
            covers(test.catalog, test.queries, runtime),
            strangers(collections.billboard, runtime),
            loops(collections.billboard, Path(folder), runtime),
            copies(test.catalog, test.queries, Path(folder), runtime),
        ):
            for name, result in rows:
                print(f"| {name} | {result} |", flush=True)


if __name__ == "__main__":
    main()
