"""Each job prints its rows: coverseek, the peer, their ratio, and the floor over our time."""

import json
import shutil
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import data
import network_peers
import numpy as np
import peers
from timing import (
    CORES,
    Settings,
    Timed,
    command,
    duration,
    limits,
    on_every_core,
    print_row,
    race,
    require,
)

import coverseek
from coverseek import Catalog, Runtime, Searcher

CPU = Runtime("cpu")
PRODUCTS_IN_WINDOW = 451 * 2048
NETWORK_PRODUCTS_IN_BEAT = 12 * 415_744 // 8


def report(job: str, ours: Timed, peer: str, theirs: Timed, floor: float) -> None:
    ratio, share = f"{theirs.seconds / ours.seconds:.3g}×", f"{floor / ours.seconds:.0%}"
    print_row(job, duration(ours.seconds), peer, duration(theirs.seconds), ratio, share)


def named(name: str, package: str = "") -> str:
    return f"{name} {version(package or name)}"


def windows_in(tracks: list[peers.Floats]) -> int:
    return sum(len(track) - peers.WINDOW + 1 for track in tracks)


def embed(settings: Settings) -> None:
    tracks = data.real_tracks(settings.msd)
    model = data.klda_for(tracks)
    chroma = [track.chroma for track in tracks]
    dictionary, lda = (peers.Projection.load("klda", name) for name in ("dictionary", "stage0"))
    with on_every_core(lambda i: peers.pooled_codes(chroma[i], dictionary)) as pool:
        ours, theirs = race(
            [
                lambda: coverseek.embed(tracks, model, runtime=CPU),
                lambda: peers.unit(lda(np.stack(pool(range(len(tracks)))))),
            ],
            settings.runs,
        )
    require(np.linalg.norm(ours.result - theirs.result, axis=1).max(), 3e-3, "the vectors")
    job = f"Embed {len(tracks):,} {'MSD' if settings.msd else 'generated'} tracks with `klda`"
    floor = windows_in(chroma) * PRODUCTS_IN_WINDOW / limits().int16_products
    report(job, ours, named("NumPy"), theirs, floor)


def network(settings: Settings) -> None:
    tracks = data.real_tracks(settings.msd)
    chroma = [track.chroma for track in tracks]
    floor = sum(map(len, chroma)) * NETWORK_PRODUCTS_IN_BEAT / limits().int16_products
    job = f"Embed {len(tracks):,} {'MSD' if settings.msd else 'generated'} tracks with `seek`"
    for peer, package, embed_one in network_peers.PEERS:
        with on_every_core(embed_one) as pool:
            pool(chroma)  # each library prepares its kernels for each length
            ours, theirs = race(
                [partial(coverseek.embed, tracks, runtime=CPU), partial(pool, chroma)],
                settings.runs,
            )
        error = np.linalg.norm(ours.result - np.stack(theirs.result), axis=1).max()
        require(error, 5e-2 if "bfloat16" in peer else 1e-2, "the vectors")
        report(f"{job}, within {error:.1g}", ours, named(peer, package), theirs, floor)


def search(settings: Settings) -> None:
    catalog, ids, vectors = data.vector_catalog(settings.size(data.VECTORS))
    queries = peers.unit(np.random.default_rng(1).standard_normal((data.QUERIES, 100), np.float32))
    searcher, index = Searcher(catalog, runtime=CPU), peers.FlatIndex(vectors)
    shape, faiss = f"{len(ids):,} × 100", named("FAISS", "faiss-cpu")
    sweep = data.QUERIES * vectors.size / limits().int16_products
    for job, some, floor, runs in [
        (f"Top 100 of 5,236 × {shape}", queries, sweep, settings.runs),
        (f"One query against {shape}", queries[:1], 2 * vectors.size / limits().bytes_read, 21),
    ]:
        np.save("queries.npy", some)
        ours, theirs, whole = race(
            [
                partial(searcher.search_vectors, some, 100),
                partial(index.distances, some, 100),
                partial(command, "search", "vectors", "--vectors", "queries.npy", "-k", 100),
            ],
            runs,
        )
        found = np.array([answer.distances for answer in ours.result])
        require(np.abs(found - theirs.result).max(), 1e-5, "the distances")
        report(job, ours, faiss, theirs, floor)
        answers = map(json.loads, whole.result.splitlines())
        found = np.array([[match["distance"] for match in answer["matches"]] for answer in answers])
        require(np.abs(found - theirs.result).max(), 1e-5, "the printed distances")
        report("The same as a whole command, with `--json`", whole, "The call alone", theirs, floor)

    cliques = data.cliques_of(data.QUERIES)
    names = [[ids[row] for row in clique] for clique in cliques]
    wide, sample = vectors.astype(float), range(20 * CORES)
    with on_every_core(lambda query: peers.cover_ranks(wide, query, cliques[query // 4])) as rank:
        ours, theirs = race(
            [lambda: coverseek.evaluate(catalog, names, runtime=CPU), lambda: rank(sample)],
            settings.runs,
        )
    ranks = [query.ranks for query in ours.result.queries[: len(sample)]]
    require(np.abs(np.subtract(ranks, theirs.result)).max(), 0, "the ranks")
    theirs.seconds *= data.QUERIES / len(sample)
    peer = f"{named('SciPy')}, scaled from {len(sample)} queries"
    report(f"Exact ranks of 5,236 × {shape}", ours, peer, theirs, sweep)


def segments(settings: Settings) -> None:
    """Whole commands, which also rank. The peer only scores, and in float32."""
    vectors = data.segment_vectors(settings.size(10_000))
    ids = [f"TR{row:016}" for row in range(len(vectors))]
    Catalog("segments", create=True).add_vectors("mine", ids, vectors)
    cliques = data.cliques_of(len(ids))
    rows = [f"{work},{ids[row]}\n" for work, clique in enumerate(cliques) for row in clique]
    Path("covers.csv").write_text("work_id,track_id\n" + "".join(rows))
    shape = f"{len(ids):,} tracks of 10 × 1,024"
    floor = vectors.size * len(ids) * 10 / 2 / limits().int16_products
    for reduction in ("min", "meanmin", "mean"):
        model = ("--model", f"mine,metric=cosine,reduce={reduction}")
        top, ranks, theirs = race(
            [
                partial(command, "search", "segments", "--all", "-k", 10, *model),
                partial(command, "eval", "segments", "--cliques", "covers.csv", *model),
                partial(peers.track_distances, vectors, reduction),
            ],
            min(settings.runs, 3),
        )
        np.fill_diagonal(theirs.result, np.inf)
        answers = map(json.loads, top.result.splitlines())
        found = np.array([[match["distance"] for match in answer["matches"]] for answer in answers])
        require(np.abs(found - np.sort(theirs.result)[:, :10]).max(), 1e-5, "the distances")
        precisions = [
            np.arange(1, 4) / np.sort((row <= row[clique, None]).sum(1))[:3]
            for clique in cliques
            for row in theirs.result[clique]
        ]
        require(abs(json.loads(ranks.result)["map"] - np.mean(precisions)), 1e-4, "the scores")
        for job, ours in [("Top 10", top), ("Exact ranks", ranks)]:
            report(
                f"{job} for all of {shape}, by `{reduction}`", ours, named("NumPy"), theirs, floor
            )


def train(settings: Settings) -> None:
    """Once each, as the peer takes minutes. The two models must score alike on other songs."""
    known, unseen = Catalog("known", create=True), Catalog("unseen", create=True)
    cliques = known.synthesize(settings.size(data.TRAINING_TRACKS), seed=1)
    tests = unseen.synthesize(1000, seed=2)
    shrinkage = 0.1  # the peer would spend time on estimating it
    for method, window, fit in [("klda", 75, peers.train_klda), ("kpl", 100, peers.train_kpl)]:
        tracks, labels = usable(known, cliques, window)[1:]
        recipe = f"{method},shrinkage={shrinkage}"
        ours, theirs = race(
            [
                partial(coverseek.train, known, recipe, cliques=cliques, runtime=CPU),
                partial(fit, tracks, labels, shrinkage),
            ],
            1,
        )
        ids, others, _ = usable(unseen, tests, window)
        unseen.add_vectors(f"{method} of the peer", ids, theirs.result(others))
        scores = coverseek.evaluate(unseen, tests, [ours.result, f"{method} of the peer"])
        require(abs(scores[0].map - scores[1].map), 0.05, "the scores")

        # One round of k-means, and the scatter matrix in float64: no way can do with less.
        count = len(tracks)
        products = count * 4096 * (602 * 3 + 4096 * 2)
        if method == "klda":
            products = (windows_in(tracks) + 50_000) * PRODUCTS_IN_WINDOW + count * 2048**2 * 2
        job = f"Train `{method}` on {len(known):,} generated tracks"
        report(job, ours, named("scikit-learn"), theirs, products / limits().int16_products)


def usable(
    catalog: Catalog, cliques: list[list[str]], beats: int
) -> tuple[list[str], list[peers.Floats], peers.Places]:
    """The ids, chroma and labels of the tracks that have this many beats."""
    works = {name: work for work, clique in enumerate(cliques) for name in clique}
    tracks = [track for track in map(catalog.track, works) if len(track.chroma) >= beats]
    labels = np.unique([works[track.id] for track in tracks], return_inverse=True)[1]
    return [track.id for track in tracks], [track.chroma for track in tracks], labels


def race_adding(
    files: list[Path], peer: Callable[[Path], Any], bare: Callable[[list[Path]], Any], runs: int
) -> list[Timed]:
    """A whole `add`, which also stores and embeds; the peer's chroma in memory; and the floor."""
    peer(files[0])  # librosa compiles at its first use
    with on_every_core(peer) as read, ThreadPoolExecutor(CORES) as threads:
        return race(
            [
                lambda: read(files),
                lambda: list(threads.map(bare, [files[i::CORES] for i in range(CORES)])),
                lambda: command("add", "added", *files),
            ],
            runs,
            lambda: shutil.rmtree("added", ignore_errors=True),
        )


def add_msd(settings: Settings) -> None:
    if not settings.msd:
        return print_row("Add MSD files: needs `--msd`", *[""] * 5)
    files = list({path.name: path for path in settings.msd}.values())
    theirs, floor, ours = race_adding(
        files,
        peers.msd_track,
        lambda some: [len(path.read_bytes()) for path in some],
        settings.runs,
    )
    catalog = Catalog("added")
    for words, chroma in theirs.result:
        if len(chroma) > 0:
            require(
                np.abs(catalog.track(words[0].decode()).chroma - chroma).max(), 1e-3, "the beats"
            )
    return report(f"Add {len(files):,} MSD files", ours, named("h5py"), theirs, floor.seconds)


def add_audio(settings: Settings) -> None:
    if not settings.audio:
        return print_row("Audio to beat chroma: needs `--audio`", *[""] * 5)
    files = settings.audio[:: 1 + len(settings.audio) // (12 * CORES)]

    def decode(some: list[Path]) -> None:
        joined = "concat:" + "|".join(map(str, some))
        line = ["ffprobe", "-v", "quiet", "-count_frames", "-show_streams", joined]
        subprocess.run(line, check=True, capture_output=True)

    theirs, floor, ours = race_adding(files, peers.audio_chroma, decode, min(settings.runs, 3))
    answers = Searcher(Catalog("added")).search_tracks(theirs.result, 1)
    misses = [answer.ids != [str(path)] for answer, path in zip(answers, files, strict=True)]
    require(float(np.mean(misses)), 0.1, "the recordings that the chroma is taken for")
    job = f"{len(files)} MP3s to beat chroma"
    return report(job, ours, named("librosa"), theirs, floor.seconds)


def align(settings: Settings) -> None:
    """The query is most of the first track, transposed, which both must find the most alike."""
    tracks = data.real_tracks(settings.msd)[: 300 * CORES]
    chroma = [track.chroma for track in tracks]
    query = np.ascontiguousarray(np.roll(chroma[0][len(chroma[0]) // 10 :], 3, axis=1))
    catalog = Catalog("pairs", create=True)
    catalog.add_tracks(tracks)
    searcher = Searcher(catalog, rerank="all", runtime=CPU)
    with on_every_core(lambda i: peers.qmax_distance(query, chroma[i])) as compare:
        ours, theirs = race(
            [lambda: searcher.search(query, 1), lambda: compare(range(len(tracks)))], settings.runs
        )
    agreed = ours.result.ids == [tracks[0].id] and np.argmin(theirs.result) == 0
    require(not agreed, 0, "the best matches")
    # Two hypotheses, some at half tempo, make 1.7 cells for each pair of beats, and a cell takes as
    # many SIMD instructions as 11 products of a matrix do.
    products = 1.7 * 11 * len(query) * sum(map(len, chroma))
    job = f"Align {len(tracks)} pairs"
    report(job, ours, named("Essentia"), theirs, products / limits().int16_products)
