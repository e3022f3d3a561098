"""Measures how many true pairs `group` joins, and how many of the pairs that it joins are true.

  mixed  covers80 among the MSD and Billboard tracks. Recall is of covers80's pairs. A joined pair
         is true if its tracks are in one folder of covers80, or have the same title.
  lakh   Lakh's MIDI arrangements, whose titles say which pairs are true.

The collections and the options are those of accuracy.py. Pairs of covers80's even-numbered works,
and of every other title in Lakh, are for tuning. The rest are held out.
"""

import itertools
import time
import warnings
import zlib
from collections.abc import Iterable
from pathlib import Path

from accuracy import Collections, bare_title, collection_options, grouped

import coverseek
from coverseek import Catalog, Runtime

Pair = tuple[str, str]


def pairs_in(groups: Iterable[Iterable[str]]) -> set[Pair]:
    return {pair for group in groups for pair in itertools.combinations(sorted(group), 2)}


def share(part: set[Pair], whole: set[Pair]) -> str:
    return f"{len(part & whole):,} of {len(whole):,} ({len(part & whole) / len(whole):.1%})"


def row(catalog: Catalog, titles: dict[str, str], halves: dict[str, int], runtime: Runtime) -> str:
    """`halves` has the tracks whose pairs are to be found: 0 for tuning, and 1 for held out."""
    start = time.perf_counter()
    works = coverseek.group(catalog, runtime=runtime).works
    seconds = time.perf_counter() - start
    joined = pairs_in([track.id for track in work.tracks] for work in works)
    true = pairs_in(grouped((title, id) for id, title in titles.items() if title).values())
    wanted = {(a, b) for a, b in true if a in halves and b in halves}
    held_out = {(a, b) for a, b in wanted if halves[a] == 1}
    recalls = " | ".join(share(joined, part) for part in (wanted, wanted - held_out, held_out))
    return f"{len(catalog):,} | {recalls} | {share(true, joined)} | {seconds:.0f} s"


def mixed(collections: Collections) -> tuple[Catalog, dict[str, str], dict[str, int]]:
    test = collections.with_distractors()
    titles = {id: bare_title(test.catalog.track(id).title) for id in test.catalog.ids()}
    for query in test.queries:
        titles[query.track.id] = bare_title(Path(query.track.id).parent.name.partition("-")[2])
    return test.catalog, titles, {query.track.id: query.number % 2 for query in test.queries}


def lakh(collections: Collections) -> tuple[Catalog, dict[str, str], dict[str, int]]:
    catalog, ids_of = collections.lakh
    present = set(catalog.ids())
    titles = {id: title for title, ids in ids_of.items() for id in ids & present}
    return catalog, titles, {id: zlib.crc32(title.encode()) % 2 for id, title in titles.items()}


def main() -> None:
    tests = {"mixed": mixed, "lakh": lakh}
    parser = collection_options(__doc__)
    parser.add_argument("--tests", nargs="+", choices=tests, default=list(tests))
    options = parser.parse_args()
    warnings.simplefilter("ignore", coverseek.Notice)
    runtime = Runtime(options.device)
    collections = Collections(options, runtime)
    print("| Test | Tracks | True pairs joined | Tuning | Held out | Joined pairs true | Time |")
    print("|---" * 7 + "|")
    for name in options.tests:
        print(f"| {name} | {row(*tests[name](collections), runtime)} |", flush=True)


if __name__ == "__main__":
    main()
