"""Measures the MAP of searches that align only a share of a catalog, as those of a large one do.

  covers80  covers80's recordings, among themselves
  A         the same, with MSD and Billboard tracks as distractors
  B         those whose work Lakh has, among Lakh's MIDI arrangements
  C         Billboard recordings, among the same arrangements

In B and C, a cover is an arrangement with the query's title. Even-numbered works of covers80 and
even-numbered Billboard folders are for tuning, and the odd ones are held out. A tie counts against
the cover.

The folder of lists, which are model-labelled, has a title_key that ties the collections together:

  arrangements.csv  path (from the folder that holds clean_midi/), clique, title_key
  covers80.csv      work, title_key
  billboard.csv     folder, title_key, is_query (0 or 1)

The collections are by D. P. W. Ellis (covers80); Bertin-Mahieux, Ellis, Whitman and Lamere (MSD);
Burgoyne, Wild and Fujinaga (McGill Billboard); and Colin Raffel (Lakh).
"""

import argparse
import csv
import json
import re
import warnings
import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import h5py
import numpy as np

import coverseek
from coverseek import Answer, Catalog, Runtime, Searcher, Track

# How many tracks are aligned, for 0.2% and for 2% of each test's catalog.
DEPTHS = {"covers80": [], "A": [5, 41], "B": [26, 256], "C": [26, 256]}
SHARES = ["0.2%", "2%"]


@dataclass
class Query:
    track: Track
    covers: set[str]
    number: int  # of its work in covers80, or its folder in Billboard


@dataclass
class Test:
    catalog: Catalog
    candidates: list[str]
    queries: list[Query]


def grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    groups = defaultdict(set)
    for key, member in pairs:
        groups[key].add(member)
    return groups


def bare_title(title: str) -> str:
    """Letters and digits alone, without a first "the" or a last remark such as "(LP Version)"."""
    return re.sub(r"^the[ _]|(?<=.)\([^(]*\)$|[\W_]", "", title.lower())


def write_as_msd(spotify: Path, name: str, title: str, target: Path) -> None:
    """Spotify's analysis is the Echo Nest's, so in an MSD file it becomes chroma as that does."""
    analysis = json.loads(spotify.read_bytes())["analysis"]
    draft = target.with_suffix(".draft")
    with h5py.File(draft, "w") as file:
        file["analysis/songs"] = np.array([(name,)], [("track_id", "S32")])
        tags = [("title", "S1024"), ("artist_name", "S1")]
        file["metadata/songs"] = np.array([(title.encode(), "")], tags)
        file["analysis/beats_start"] = [beat["start"] for beat in analysis["beats"]]
        for field in ("start", "loudness_start", "pitches"):
            file[f"analysis/segments_{field}"] = [part[field] for part in analysis["segments"]]
    draft.rename(target)


class Collections:
    """Makes each test, and reads only the collections that it needs."""

    def __init__(self, options: argparse.Namespace, runtime: Runtime) -> None:
        self.options, self.runtime = options, runtime

    def folder(self, name: str) -> Path:
        if (folder := getattr(self.options, name)) is None:
            raise SystemExit(f"these tests need --{name}; --tests chooses others")
        return Path(folder).resolve()

    def rows(self, name: str) -> list[dict[str, str]]:
        with open(self.folder("lists") / name, encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def catalog(self, name: str, inputs: list[Path]) -> Catalog:
        """Other inputs get another catalog, so that no track of an earlier run takes part."""
        digest = zlib.crc32(b"\0".join(map(bytes, inputs)))
        catalog = Catalog(self.folder("work") / f"{name}-{digest:08x}", create=True)
        report = catalog.add_files(inputs, prune=inputs[0].is_dir(), runtime=self.runtime)
        if len(catalog) == 0:
            raise SystemExit(f"no track of {name} can be read: {report.skipped[:1] or inputs}")
        return catalog

    @cached_property
    def covers80(self) -> Test:
        catalog = self.catalog("covers80", [self.folder("covers80")])
        queries = []
        for work in catalog.folder_cliques():
            folder = Path(work[0]).parent
            if not (number := re.match(r"\d+(?=-)", folder.name)):
                raise SystemExit(f"{folder} is not named as NUMBER-Title")
            queries += [Query(catalog.track(id), {*work} - {id}, int(number[0])) for id in work]
        return Test(catalog, catalog.ids(), queries)

    @cached_property
    def billboard(self) -> Catalog:
        """A track's id is its folder's name, and its title is its title_key."""
        converted = self.folder("work") / "billboard-as-msd"
        converted.mkdir(parents=True, exist_ok=True)
        files = []
        for row in self.rows("billboard.csv"):
            files.append(converted / f"{row['folder']}.h5")
            if not files[-1].exists():
                spotify = self.folder("billboard") / row["folder"] / "spotify.json"
                write_as_msd(spotify, row["folder"], row["title_key"], files[-1])
        return self.catalog("billboard", files)

    @cached_property
    def lakh(self) -> tuple[Catalog, dict[str, set[str]]]:
        """The arrangements, and the ids of those with each title_key."""
        lakh, rows = self.folder("lakh"), self.rows("arrangements.csv")
        paths = [lakh / row["path"].removeprefix("clean_midi/") for row in rows]
        ids = [str(path.parent.resolve() / path.name) for path in paths]
        titles = [row["title_key"] for row in rows]
        return self.catalog("lakh", paths), grouped(zip(titles, ids, strict=True))

    def with_distractors(self) -> Test:
        if not self.options.msd:
            raise SystemExit("test A needs --msd; --tests chooses others")
        own = self.covers80
        catalog = self.catalog("mixed", [folder.resolve() for folder in self.options.msd])
        for other in (self.billboard, own.catalog):
            catalog.merge(other, runtime=self.runtime)
        # A distractor with a work's title may be a cover of it.
        titles = {bare_title(Path(id).parent.name.partition("-")[2]) for id in own.candidates}
        titles |= {row["title_key"] for row in self.rows("covers80.csv")}
        others = map(catalog.track, sorted({*catalog.ids()} - {*own.candidates}))
        distractors = [track.id for track in others if bare_title(track.title) not in titles]
        return Test(catalog, own.candidates + distractors, own.queries)

    def among_arrangements(self, recordings: Iterable[tuple[Track, str, int]]) -> Test:
        catalog, ids_of = self.lakh
        queries = [Query(track, ids_of[title], number) for track, title, number in recordings]
        return Test(catalog, catalog.ids(), queries)

    def test(self, name: str) -> Test:
        if name == "covers80":
            return self.covers80
        if name == "A":
            return self.with_distractors()
        if name == "B":
            titles = {int(row["work"]): row["title_key"] for row in self.rows("covers80.csv")}
            known = [query for query in self.covers80.queries if query.number in titles]
            return self.among_arrangements((q.track, titles[q.number], q.number) for q in known)
        return self.among_arrangements(
            (self.billboard.track(row["folder"]), row["title_key"], int(row["folder"]))
            for row in self.rows("billboard.csv")
            if row["is_query"] == "1"
        )


def average_precision(answer: Answer, covers: set[str]) -> float:
    """Of a ranking of every candidate. A cover that is not in it counts as never found."""
    keys = np.zeros((len(answer.distances), 2))
    keys[:, 0] = answer.distances
    for place, match in enumerate(answer.matches[: answer.rerank]):
        keys[place, 1] = match.alignment.score if match.alignment else 0
    ties = np.diff(keys, axis=0, prepend=keys[:1]).any(1).cumsum()
    is_cover = np.array([id in covers for id in answer.ids], bool)
    ranks = 1 + np.flatnonzero(is_cover[np.lexsort((is_cover, ties))])
    return float(np.sum(np.arange(1, len(ranks) + 1) / ranks)) / len(covers)


def cells(test: Test, model: str | None, rerank: int | str, runtime: Runtime) -> str:
    """The MAP of all queries, of those for tuning, and of those held out."""
    searcher = Searcher(test.catalog, model, only=test.candidates, rerank=rerank, runtime=runtime)
    queries = [query for query in test.queries if query.covers]
    scores = np.array(
        [
            average_precision(searcher.search(query.track, len(test.candidates)), query.covers)
            for query in queries
        ]
    )
    odd = np.array([query.number % 2 == 1 for query in queries])
    means = " | ".join(f"{part.mean():.3f}" for part in (scores, scores[~odd], scores[odd]))
    return f"{len(queries)} | {len(test.candidates):,} | {means}"


def collection_options(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--covers80", help="the audio, in a folder NUMBER-Title for each work")
    parser.add_argument("--msd", type=Path, nargs="+", help="folders of MSD files")
    parser.add_argument("--billboard", help="the folder that holds NUMBER/spotify.json")
    parser.add_argument("--lakh", help="the folder clean_midi")
    parser.add_argument("--lists", help="the folder of the three lists")
    parser.add_argument(
        "--work", required=True, help="keeps the catalogs; empty it after changing a front end"
    )
    parser.add_argument("--device", default="auto", choices=["auto", "cpu", "cuda"])
    return parser


def main() -> None:
    parser = collection_options(__doc__)
    parser.add_argument("--model", help="as for `coverseek search`")
    parser.add_argument("--tests", nargs="+", choices=DEPTHS, default=list(DEPTHS))
    parser.add_argument(
        "--all-aligned",
        nargs="+",
        choices=DEPTHS,
        default=[],
        help="tests to run with every track aligned too, as covers80 always is",
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore", coverseek.Notice)
    runtime = Runtime(options.device)
    collections = Collections(options, runtime)
    tests = {name: collections.test(name) for name in options.tests}
    print("| Test | Aligned | Queries | Catalog | MAP | Tuning | Held out |")
    print("|---|---|---|---|---|---|---|")
    for name, test in tests.items():
        depths: dict[str, int | str] = {"0": 0}
        depths |= {f"{share} ({n})": n for share, n in zip(SHARES, DEPTHS[name], strict=False)}
        if name in ["covers80", *options.all_aligned]:
            depths["all"] = "all"
        for label, depth in depths.items():
            row = cells(test, options.model, depth, runtime)
            print(f"| {name} | {label} | {row} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (coverseek.Error, OSError) as error:
        raise SystemExit(error) from None
