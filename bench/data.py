"""What the CPU's and the GPU's jobs both work on."""

from pathlib import Path

import numpy as np
from peers import WINDOW, Floats, unit

import coverseek
from coverseek import Catalog, Model, Track

QUERIES = 5236
TRAINING_TRACKS = 12_960
VECTORS = 1_000_000


def real_tracks(files: list[Path]) -> list[Track]:
    """Those that fill a window; generated ones if there are no files."""
    catalog = Catalog("real", create=True)
    catalog.add_files(files) if files else catalog.synthesize(700, covers=0, seed=9)
    tracks = map(catalog.track, catalog.ids())
    return [track for track in tracks if len(track.chroma) >= WINDOW]


def klda_for(tracks: list[Track]) -> Model:
    """Fitted on these very tracks, so that their codes are as sparse as in real use."""
    catalog = Catalog("fitted", create=True)
    catalog.add_tracks(tracks)
    cliques = catalog.synthesize(200, seed=1) + [[track.id] for track in tracks]
    coverseek.train(catalog, "klda", cliques=cliques).save("klda")
    return Model.load("klda")


def vector_catalog(size: int) -> tuple[Catalog, list[str], Floats]:
    """Unit vectors of 100 dimensions. Neighbouring rows are covers, at any rank."""
    random = np.random.default_rng(0)
    vectors = random.standard_normal((size, 100), np.float32)
    vectors[1:] += 0.15 * vectors[:-1]
    vectors = unit(vectors)
    ids = [f"TR{row:016}" for row in range(size)]
    catalog = Catalog("vectors", create=True)
    if len(catalog) == 0:
        catalog.add_vectors("random", ids, vectors)
    return catalog, ids, vectors


def segment_vectors(tracks: int) -> Floats:
    """Tracks × 10 × 1,024. Each four in a row are covers, from plain ones to some at any rank."""
    random = np.random.default_rng(0)
    vectors = random.standard_normal((tracks, 10, 1024), np.float32)
    vectors += random.standard_normal((tracks, 1, 1024), np.float32)
    works = random.standard_normal((tracks // 4 + 1, 1, 1024), np.float32).repeat(4, 0)[:tracks]
    vectors += works * random.random((tracks, 1, 1), np.float32)
    return vectors


def cliques_of(count: int) -> list[range]:
    """Of four rows each, so that a query has three covers."""
    return [range(first, first + 4) for first in range(0, count - 3, 4)]
