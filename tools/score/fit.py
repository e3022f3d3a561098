"""Fits the constants of the alignment's score to real pairs of unrelated tracks.

    python tools/score/fit.py WORK --fit CATALOG... [--test CATALOG...]

The first catalog's tracks, whole and as excerpts, are aligned with those of all the catalogs to fit
on. Pairs with one title are left out. The strongest results are then taken to follow

    P(result > x) = 10 ^ (common - x / scale), with log2(scale) linear in a pair's features,

and the constants of `null_scale` and `score_of` are those of the greatest likelihood. The results
stay in WORK, so a second run only fits. Each catalog to test on is aligned with itself.
"""

import argparse
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

import coverseek

Floats = NDArray[np.float64]
NAMES = ["constant", "by_cells", "by_length", "by_redundancy", "common"]
START = np.array([-3.1, 0.25, 0.25, 0.25, 1.8])
TAIL = 3.0  # the score from which results are fitted: one pair in a thousand
MISLABELLED = 9.0  # a pair that scores this is one song under two titles
SAMPLED = 40  # one pair in so many stands for those below the tail


@dataclass
class Pairs:
    results: Floats
    features: Floats  # pairs × 4, for the first four constants
    weights: Floats

    def scores(self, constants: Floats) -> Floats:
        return self.results / 2 ** (self.features @ constants[:4]) - float(constants[4])


def title_key(catalog: coverseek.Catalog, name: str) -> str:
    title = catalog.track(name).title or Path(name).stem
    return re.sub(r"\(.*?\)|^the |\.\d+$|[\W_]", "", title.lower())


def with_excerpts(source: Path, folder: Path) -> None:
    """Four in five of the tracks whole, and as many excerpts of 20 to 250 beats."""
    catalog, random = coverseek.Catalog(source), np.random.default_rng(0)
    tracks = []
    for name in catalog.ids():
        chroma, title = catalog.track(name).chroma, title_key(catalog, name)
        beats = round(20 * 12.5 ** random.random())
        first = random.integers(max(len(chroma) - beats, 1))
        for kind, part in [("whole", chroma), ("excerpt", chroma[first : first + beats])]:
            if part.any() and random.random() < 0.8:
                tracks.append(coverseek.Track(part, id=f"{name} {kind}", title=title))
    coverseek.Catalog(folder, create=True).add_tracks(tracks)


def aligned(program: Path, queries: Path, catalog: Path, folder: Path) -> Pairs:
    if not (folder / "tempos.npy").exists():
        subprocess.run([program, queries, catalog, folder], check=True)
    a, b = (np.load(folder / f"{side}.npy").astype(float) for side in ("queries", "tracks"))
    results, tempos = (np.load(folder / f"{name}.npy") for name in ("results", "tempos"))
    titles = [
        np.array([title_key(opened, name) for name in (folder / side).read_text().splitlines()])
        for opened, side in [
            (coverseek.Catalog(queries), "queries.txt"),
            (coverseek.Catalog(catalog), "tracks.txt"),
        ]
    ]
    parts, random = [], np.random.default_rng(1)
    for q, title in enumerate(titles[0]):
        cells = np.where(tempos[q] == 1, a[q, 1], a[q, 0]) * np.where(
            tempos[q] == 2, b[:, 1], b[:, 0]
        )
        sizes = [np.full(len(b), 2), cells, np.minimum(a[q, 0], b[:, 0]) + 200, a[q, 2] * b[:, 2]]
        row = Pairs(results[q], np.log2(sizes).T, np.ones(len(b)))
        is_high = row.scores(START) > 1
        kept = (titles[1] != title) & (is_high | (random.random(len(b)) < 1 / SAMPLED))
        parts.append(
            Pairs(row.results[kept], row.features[kept], np.where(is_high, 1.0, SAMPLED)[kept])
        )
    return joined(parts)


def joined(parts: list[Pairs]) -> Pairs:
    return Pairs(
        *(
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("results", "features", "weights")
        )
    )


def fitted(pairs: Pairs) -> Floats:
    constants = START
    for _ in range(4):  # which pairs are in the tail depends a little on the constants
        floors = (TAIL + constants[4]) * 2 ** (pairs.features @ constants[:4])
        in_tail = (pairs.results > floors) & (pairs.scores(constants) < MISLABELLED)

        def loss(
            guess: Floats, floors: Floats = floors, in_tail: NDArray[np.bool_] = in_tail
        ) -> float:
            scales = 2 ** (pairs.features @ guess[:4])
            expected = pairs.weights @ 10 ** np.minimum(guess[4] - floors / scales, 0)
            densities = np.log(10) * (guess[4] - pairs.results / scales) - np.log(scales)
            return float(expected - pairs.weights[in_tail] @ densities[in_tail]) / int(
                in_tail.sum()
            )

        constants = minimize(loss, constants, method="L-BFGS-B").x
    return constants


def print_rates(name: str, pairs: Pairs, constants: Floats) -> None:
    scores, total = pairs.scores(constants), pairs.weights.sum()
    rates = (f"{pairs.weights[scores >= score].sum() / total:.1e}" for score in range(2, 7))
    print(f"| {name} | {total:,.0f} | {' | '.join(rates)} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("work", type=Path)
    parser.add_argument("--fit", type=Path, nargs="+", required=True)
    parser.add_argument("--test", type=Path, nargs="*", default=[])
    parser.add_argument("--program", type=Path, default=Path("build/coverseek-score-pairs"))
    options = parser.parse_args()
    queries = options.work / "queries"
    if not queries.exists():
        options.work.mkdir(exist_ok=True)
        with_excerpts(options.fit[0], queries)
    sets = {
        path.name: aligned(options.program, queries, path, options.work / f"fit-{path.name}")
        for path in options.fit
    }
    constants = fitted(joined(list(sets.values())))
    print(", ".join(f"{name} = {value:.3f}" for name, value in zip(NAMES, constants, strict=True)))

    print("\n| Catalog | Pairs | Share that score 2 | 3 | 4 | 5 | 6 |\n" + "|---" * 7 + "|")
    for path in options.test:
        sets[f"{path.name}, not fitted on"] = aligned(
            options.program, path, path, options.work / f"test-{path.name}"
        )
    for name, pairs in sets.items():
        print_rates(name, pairs, constants)


if __name__ == "__main__":
    main()
