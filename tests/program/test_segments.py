"""Imported sets with several vectors for a track, against float64 NumPy."""

import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from samples import vectors

METRICS = ("euclidean", "cosine", "manhattan")
REDUCTIONS = ("min", "meanmin", "mean")


def add(coverseek, array, ids, catalog="lib", status=0):
    """Returns what the command says on standard error."""
    np.save("mine.npy", array)
    Path("ids.txt").write_text("".join(f"{name}\n" for name in ids))
    return coverseek("add", catalog, "--vectors", "mine.npy", "--ids", "ids.txt", status=status)[1]


def add_tracks(coverseek, tracks, catalog="lib"):
    ids = [name for name, own in tracks.items() for _ in own]
    return add(coverseek, np.concatenate(list(tracks.values())), ids, catalog)


def stored(coverseek, catalog="lib"):
    ids, rows = vectors(coverseek, catalog, "mine")
    return {name: rows[np.array(ids) == name].tolist() for name in ids}


def as_lists(tracks):
    return {name: np.asarray(own).tolist() for name, own in tracks.items()}


def distance(a, b, metric, reduction):
    if metric == "cosine":
        norms = np.sqrt(np.outer((a * a).sum(1), (b * b).sum(1)))
        pairs = np.where(norms > 0, 1 - a @ b.T / np.maximum(norms, 1e-300), 1).clip(0)
    else:
        pairs = np.linalg.norm(a[:, None] - b, 1 if metric == "manhattan" else 2, axis=2)
    terms = {"min": [pairs.min()], "meanmin": pairs.min(1), "mean": pairs.ravel()}[reduction]
    return math.fsum(terms) / len(terms)


def tracks_with_ties(count):
    """Small whole numbers, so that NumPy's sums are exact. Some tracks are others, shuffled."""
    random = np.random.default_rng(0)
    tracks = [random.integers(-1, 2, (random.integers(1, 5), 4)) * 1.0 for _ in range(count)]
    tracks[5::7] = [random.permutation(own) for own in tracks[: len(tracks[5::7])]]
    return {f"t{number:02}": tracks[number] for number in random.permutation(count)}


def write_groups(path, groups):
    rows = [f"{work},{name}\n" for work, names in enumerate(groups) for name in names]
    Path(path).write_text("work_id,track_id\n" + "".join(rows))


@pytest.mark.parametrize("reduction", REDUCTIONS)
@pytest.mark.parametrize("metric", METRICS)
def test_search_and_eval_equal_a_brute_force(coverseek, metric, reduction):
    tracks = tracks_with_ties(48)
    add_tracks(coverseek, tracks)
    ids = sorted(tracks)
    table = {a: {b: distance(tracks[a], tracks[b], metric, reduction) for b in ids} for a in ids}
    model = ("--model", f"mine,metric={metric},reduce={reduction}")

    def check(answers, candidates):
        assert answers
        for answer in answers:
            row = table[answer["query"]]
            nearest = sorted((row[name], name) for name in candidates if name != answer["query"])
            assert [(m["distance"], m["id"]) for m in answer["matches"]] == nearest[:9]

    check(coverseek.lines("search", "lib", "--all", "-k", 9, *model), ids)
    Path("only.txt").write_text("\n".join(ids[10:]))
    some = ("--id", ids[0], "--id", ids[20], "--only", "only.txt")
    check(coverseek.lines("search", "lib", *some, "-k", 9, *model), ids[10:])

    cliques = [ids[first : first + 4] for first in range(0, 40, 4)]
    duplicates = [ids[0:2], [ids[5], ids[45]]]
    write_groups("covers.csv", cliques)
    write_groups("copies.csv", duplicates)
    precisions = []
    for clique in cliques:
        for query in clique:
            left_out = {query}.union(*(group for group in duplicates if query in group))
            # A tie counts against the cover.
            order = sorted((table[query][b], b in clique) for b in ids if b not in left_out)
            ranks = 1 + np.flatnonzero([is_cover for _, is_cover in order])
            precisions.append(np.mean(np.arange(1, len(ranks) + 1) / ranks))
    lists = ("--cliques", "covers.csv", "--ignore-duplicates", "copies.csv")
    scores = coverseek.json("eval", "lib", *lists, *model)
    assert scores["map"] == pytest.approx(np.mean(precisions), abs=1e-12)
    assert (scores["model"], scores["metric"]) == (model[1], metric)

    Path("queries.txt").write_text("\n".join(ids[:12]))
    apart = ("--queries", "queries.txt", "--references", "only.txt", "--distances-out", "d.npy")
    coverseek("eval", "lib", "--cliques", "covers.csv", *apart, *model)
    assert np.load("d.npy")[:10].tolist() == [[table[a][b] for b in ids[10:]] for a in ids[:10]]

    triplets = list(zip(ids, ids[1:], ids[2:], strict=False))
    Path("triplets.txt").write_text("".join(f"%{a}\n{a}\n{b}\n{c}\n" for a, b, c in triplets))
    right = np.mean([table[a][b] < table[a][c] for a, b, c in triplets])
    scores = coverseek.json("eval", "lib", "--triplets", "triplets.txt", *model)
    assert scores["accuracy"] == pytest.approx(right, abs=1e-12)


@pytest.mark.parametrize("reduction", REDUCTIONS)
@pytest.mark.parametrize("most_segments", [1, 4])
def test_queries_from_a_file_may_have_segments(coverseek, most_segments, reduction):
    tracks = {name: own[:most_segments] for name, own in tracks_with_ties(30).items()}
    add_tracks(coverseek, tracks)
    queries = np.random.default_rng(1).integers(-2, 3, (12, 3, 4)) * 1.0
    queries[1, 2] = queries[2, 0] = queries[3, 1:] = queries[10] = queries[11, 0, 0] = np.nan
    np.save("queries.npy", queries)
    search = ("search", "lib", "--vectors", "queries.npy", "--model", f"mine,reduce={reduction}")
    answers = coverseek.lines(*search, "-k", 5, status=3)
    assert [answer["query"] for answer in answers if "error" in answer] == ["10", "11"]
    for padded, answer in zip(queries[:10], answers, strict=False):
        query = padded[~np.isnan(padded[:, 0])]
        nearest = sorted((distance(query, b, "euclidean", reduction), t) for t, b in tracks.items())
        assert [(m["distance"], m["id"]) for m in answer["matches"]] == nearest[:5]


def test_queries_with_segments_need_an_imported_set(coverseek):
    coverseek("synth", "lib", "--tracks", 3)
    for segments, cause in [(2, "no imported set"), (0, "the limit is 1 to 4096")]:
        np.save("queries.npy", np.ones((2, segments, 384)))
        assert cause in coverseek.error("search", "lib", "--vectors", "queries.npy")


def test_settings_have_defaults_and_are_checked(coverseek):
    add_tracks(coverseek, tracks_with_ties(12))

    def matches(*options):
        return coverseek.json("search", "lib", "--id", "t03", *options)["matches"]

    assert matches() == matches("--model", "mine,metric=euclidean,reduce=min")
    assert matches("--model", "mine, Reduce = MEAN,metric=cosine", "--metric", "manhattan") == (
        matches("--model", "mine,metric=manhattan,reduce=mean")
    )
    for settings, cause in [
        ("reduce=max", "not one of min, meanmin, mean"),
        ("window=3", "take metric, reduce and rerank"),
        ("cosine", "SETTING=VALUE"),
        ("rerank=1,rerank=2", "set twice"),
    ]:
        assert cause in coverseek.error(
            "search", "lib", "--all", f"--model=mine,{settings}", status=2
        )


def test_the_nearest_candidates_are_aligned(coverseek):
    coverseek("synth", "lib", "--tracks", 12)
    ids = [track["id"] for track in coverseek.lines("list", "lib")]
    add(coverseek, np.random.default_rng(0).normal(size=(len(ids), 3, 8)), ids)

    def matches(model):
        return coverseek.json("search", "lib", "--id", ids[0], "-k", 11, "--model", model)[
            "matches"
        ]

    plain, reranked = matches("mine,reduce=meanmin"), matches("mine,reduce=meanmin,rerank=4")
    distances = [{m["id"]: m["distance"] for m in found[:4]} for found in (plain, reranked)]
    assert distances[0] == distances[1]
    assert reranked[4:] == plain[4:]
    scores = {m["id"]: m["score"] for m in matches("ftm,rerank=all")}
    assert [m["score"] for m in reranked[:4]] == sorted(map(scores.get, distances[0]), reverse=True)


@pytest.mark.parametrize("layout", ["NaN", "zeros", "Fortran", "float16", "scattered rows"])
def test_padded_arrays_and_repeated_ids_give_the_same_tracks(coverseek, layout):
    tracks = {"b": [[1, 2], [3, 4], [5, 6]], "a": [[7, 8]], "c": [[9, 0], [0, 1]]}
    array = np.full((3, 3, 2), 0.0 if layout == "zeros" else np.nan)
    for padded, own in zip(array, tracks.values(), strict=True):
        padded[: len(own)] = own
    if layout == "scattered rows":
        said = add(coverseek, array.swapaxes(0, 1).reshape(9, 2), [*tracks] * 3)
        assert "the 9 ids name 3 tracks" in said
    else:
        array = array.astype(
            "f2" if layout == "float16" else "f8", "F" if layout == "Fortran" else "C"
        )
        assert ("3 segments" in add(coverseek, array, tracks)) == (layout == "zeros")
    assert stored(coverseek) == tracks
    again = ("add", "lib", "--vectors", "vectors.npy", "--ids", "vectors.ids.txt", "--name", "mine")
    assert coverseek.json(*again)["unchanged"] == 3
    assert coverseek.json("info", "lib", "--check")["vectors"][0]["tracks"] == 3


def test_zeros_inside_a_track_are_vectors_and_a_broken_track_is_skipped(coverseek):
    tracks = {"a": [[0, 0], [1, 1]], "b": [[2, 2], [0, 0]], "broken": [[1, 1], [1, np.nan]]}
    assert "broken" in add(coverseek, np.array([*tracks.values()]), tracks, status=3)
    del tracks["broken"]
    assert stored(coverseek) == tracks


def test_shapes_that_do_not_fit_are_refused(coverseek):
    for shape, ids, cause in [
        ((3, 2, 4), "ab", "2 ids for 3 tracks of 2 segments"),
        ((2, 0, 4), "ab", "no segments"),
        ((2, 1, 1, 4), "ab", "shape (2, 1, 1, 4)"),
        ((1, 4097, 1), "a", "more than 4096 vectors"),
        ((2, 5), "abcde", "eval --distances"),
    ]:
        assert cause in add(coverseek, np.ones(shape), ids, status=1)
    assert not Path("lib").exists()


def test_a_set_gains_segments_by_import_and_by_merge(coverseek):
    single = {"a": np.eye(1, 3), "b": np.ones((1, 3))}
    several = {"c": np.arange(9.0).reshape(3, 3), "d": -np.ones((2, 3))}
    for catalog, tracks in [("one", single), ("one2", single), ("many", several)]:
        add_tracks(coverseek, tracks, catalog)
    coverseek("merge", "one2", "many")
    coverseek("merge", "many", "one")
    coverseek("merge", "new", "many")
    add_tracks(coverseek, several, "one")
    for catalog in ("one", "one2", "many", "new"):
        assert stored(coverseek, catalog) == as_lists(single | several)
        coverseek("info", catalog, "--check")

    assert "1 of the vectors" in add_tracks(coverseek, {"c": single["a"]}, "one")
    assert stored(coverseek, "one") == as_lists(single | several | {"c": single["a"]})
    coverseek("remove", "one", "--model", "mine")
    assert coverseek.json("info", "one")["tracks"] == 0


def test_a_released_catalogs_set_gains_segments(coverseek):
    shutil.copytree(Path(__file__).with_name("format-1") / "catalog", "lib")
    old = next(own for own in coverseek.json("info", "lib")["vectors"] if own["imported"])
    ids, before = vectors(coverseek, "lib", old["model"])
    np.save("more.npy", np.ones((1, 2, old["dimensions"])))
    Path("more.txt").write_text("~last\n")
    coverseek("add", "lib", "--vectors", "more.npy", "--ids", "more.txt", "--name", old["model"])
    now, after = vectors(coverseek, "lib", old["model"])
    assert now == [*ids, "~last", "~last"]
    assert np.array_equal(after[:-2], before)


def test_a_copied_file_shares_its_segments(coverseek):
    Path("music").mkdir()
    for seed, name in enumerate("ab"):
        np.save(f"music/{name}.npy", np.random.default_rng(seed).random((90, 12)))
    coverseek("add", "lib", "music")
    add_tracks(coverseek, {"a": np.eye(2), "b": np.ones((3, 2))})
    shutil.copy("music/b.npy", "music/c.npy")
    coverseek("add", "lib", "music")
    assert [len(own) for own in stored(coverseek).values()] == [2, 3, 3]
    assert "both for one track" in add(coverseek, np.eye(2), ["a", "a.npy"], status=1)


def comparisons():
    random = np.random.default_rng(1)
    points = random.normal(size=(200, 3, 16))
    pairs = np.linalg.norm(points[:, None, :, None] - points[None, :, None], axis=4)
    square = pairs[:, :, 0, 0]
    unit = (points[:, 0] / np.linalg.norm(points[:, 0], axis=1, keepdims=True)).astype("f4")
    lopsided = square * random.uniform(0.5, 2, square.shape)
    return {
        "distances": square,
        "three tracks": square[:3, :3],
        "float16": square.astype("f2"),
        "rounded roots": np.sqrt((2 - 2 * unit @ unit.T).clip(0)),
        "cosines": unit @ unit.T,
        "products": points[:, 0] @ points[:, 0].T,
        "meanmin": pairs.min(3).mean(2),
        "lopsided": lopsided,
        "masked": np.where(np.eye(200), np.inf, lopsided),
        "scores": 9 - square + random.normal(0, 0.3, square.shape),
        "upper triangle": np.triu(square),
        "ranks": square.argsort().argsort() * 1.0,
        "the first queries": square[:20],
        "the first references": square[:, :20],
        "any queries": square[random.permutation(200)[:30]],
    }


def embeddings():
    random = np.random.default_rng(2)
    works = random.normal(size=(10, 40)).repeat(4, 0)
    return {
        "normal": random.normal(size=(64, 64)),
        "tiny": random.normal(size=(3, 3)),
        "positive": random.random((20, 20)),
        "sparse": random.normal(-2, 1, (12, 12)).clip(0),
        "binary": random.integers(0, 2, (9, 9)) * 1.0,
        "clustered": works + random.normal(0, 0.1, (40, 40)),
        "low rank": random.normal(size=(50, 2)) @ random.normal(size=(2, 50)),
        "one-hot": np.eye(30),
        "noisy one-hot": np.eye(30) + random.normal(0, 0.01, (30, 30)),
        "nearly one-hot": np.eye(30) + random.normal(0, 1e-4, (30, 30)) * (1 - np.eye(30)),
        "one-hot works": np.eye(10, 40).repeat(4, 0) + random.normal(0, 1e-3, (40, 40)),
        "constant": np.ones((10, 10)),
    }


def test_a_matrix_of_distances_is_told_from_embeddings(coverseek):
    for kind, matrix in comparisons().items():
        np.save("mine.npy", matrix)
        Path("ids.txt").write_text("".join(f"{kind} {i}\n" for i in range(len(matrix))))
        process = coverseek.start("add", "lib", "--vectors", "mine.npy", "--ids", "ids.txt")
        said = process.communicate()[1].decode()
        assert (process.returncode, "eval --distances" in said) == (1, True), kind
    assert not Path("lib").exists()
    for kind, matrix in embeddings().items():
        add(coverseek, matrix, range(len(matrix)), kind)
    add(coverseek, comparisons()["distances"][:, None], range(200))
