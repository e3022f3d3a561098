"""Matrices, protocols, per-query rows and differences are those of the program."""

import pickle
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import program

import coverseek
from coverseek import Catalog, Distances, evaluate

IDS = [f"t{number:02}" for number in range(30)]
WORKS = np.arange(30) // 3
CLIQUES = (WORKS, IDS)
RNG = np.random.default_rng(0)
VECTORS = (RNG.normal(size=(10, 6))[WORKS] + RNG.normal(size=(30, 6))).astype(np.float32)
MATRIX = np.linalg.norm(VECTORS[:, None] - VECTORS.astype(float), axis=2)


@pytest.fixture
def catalog() -> Catalog:
    coverseek.write_cliques(CLIQUES, "cliques.csv")
    catalog = Catalog("lib", create=True)
    catalog.add_vectors("mine", IDS, VECTORS)
    catalog.add_vectors("half", IDS, VECTORS[:, :3])
    return catalog


def ranks_of(evaluation):
    return {query.id: query.ranks for query in evaluation.queries}


def brute_force(rows, columns):
    ranks = {}
    for row in rows:
        order = sorted(set(columns) - {row}, key=MATRIX[row].__getitem__)
        ranks[IDS[row]] = [at for at, other in enumerate(order, 1) if WORKS[other] == WORKS[row]]
    return ranks


def test_a_matrix_in_any_form_is_ranked_as_numpy_ranks_it(catalog):
    np.save("matrix.npy", MATRIX)
    Path("ids.txt").write_text("\n".join(IDS))
    coverseek.write_distances(catalog, "ours.npy", "mine")
    coverseek.write_distances(catalog, "ours.txt", "mine")
    for matrix in [
        Distances(MATRIX, IDS),
        Distances(MATRIX.tolist(), iter(IDS), name="listed"),
        Distances(MATRIX.astype(">f8", order="F")[::-1, ::-1], IDS[::-1]),
        Distances(MATRIX.argsort().argsort(), IDS),
        Distances(-MATRIX, IDS, larger_is_nearer=True),
        Distances(pd.DataFrame(MATRIX, IDS, IDS).iloc[::-1]),
        Distances("matrix.npy", "ids.txt", name="mapped"),
        Distances("ours.npy"),
        Distances(Path("ours.txt")),
    ]:
        evaluation = evaluate(None, CLIQUES, matrix)
        assert ranks_of(evaluation) == brute_force(range(30), range(30))
        twin = pickle.loads(pickle.dumps(evaluation))
        assert twin == evaluation == evaluate(None, CLIQUES, twin.model)


def test_a_matrix_is_not_copied_and_outlives_its_name():
    tracemalloc.start()
    matrix = Distances(np.ones((1000, 1000), np.float16), range(1000))
    assert tracemalloc.get_traced_memory()[1] < 3e6
    tracemalloc.stop()
    assert ranks_of(evaluate(None, [[1, 2]], matrix)) == {"1": [999], "2": [999]}


def test_queries_and_references_choose_the_tracks(catalog):
    queries, references = IDS[0::3], IDS[1::3]
    block = Distances(MATRIX[0::3, 1::3], queries=queries, references=references)
    expected = brute_force(range(0, 30, 3), range(1, 30, 3))
    assert ranks_of(evaluate(None, CLIQUES, block)) == expected
    for cliques in (CLIQUES, None):
        models = ["mine", Distances(MATRIX, IDS), block]
        for result in evaluate(catalog, cliques, models, queries=queries, references=references):
            assert ranks_of(result) == expected
    coverseek.write_distances(catalog, "out.npy", "mine", queries=queries, references=references)
    assert np.load("out.npy") == pytest.approx(block.matrix)


def test_scores_differences_and_files_are_the_programs(catalog):
    results = evaluate(catalog, CLIQUES, ["mine", "half"])
    command = "eval lib --cliques cliques.csv --model mine --model half"
    lines = program(*command.split(), "--per-query", "theirs.csv", "--report", "theirs.html")
    theirs = pd.json_normalize(lines, sep="_")
    ours = pd.DataFrame(coverseek.records(results))
    assert ours[["map_low", "map_high"]].to_numpy().tolist() == theirs.map_interval.tolist()
    ours = ours.drop(columns=["map_low", "map_high"])
    assert ours.to_dict() == theirs[ours.columns].to_dict()

    (row,) = coverseek.differences(results[1], results[0]).records()
    difference = lines[1]["difference"]
    assert (row["model"], row["baseline"]) == ("half", difference["from"])
    for score in ("map", "mrr", "mean_first_rank", "normalized_average_rank"):
        assert row[f"{score}_value"] == difference[score]
        assert [row[f"{score}_low"], row[f"{score}_high"]] == difference[f"{score}_interval"]

    coverseek.write_per_query(results, "ours.csv")
    coverseek.write_report(catalog, results, "ours.html")
    for kind in ("csv", "html"):
        assert Path(f"ours.{kind}").read_text() == Path(f"theirs.{kind}").read_text()
    rows = pd.DataFrame(coverseek.records(results[0].queries)).drop(columns="ranks")
    written = pd.read_csv("theirs.csv")[:30][rows.columns]
    pd.testing.assert_frame_equal(rows, written, check_dtype=False)


def test_a_matrix_needs_no_catalog_for_triplets_or_a_report():
    matrix = Distances(MATRIX, IDS, name="my matrix")
    result = coverseek.evaluate_triplets(None, [IDS[:2] + [other] for other in IDS[3:]], matrix)
    assert result.right == (MATRIX[0, 1] < MATRIX[0, 3:]).sum()
    coverseek.write_report(None, evaluate(None, CLIQUES, matrix), "report.html")
    assert "my matrix" in Path("report.html").read_text()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Distances(MATRIX), "need names"),
        (lambda: Distances(MATRIX[0], IDS), "2 axes, not 1"),
        (lambda: Distances(MATRIX, IDS[1:]), "30 × 30"),
        (lambda: Distances(MATRIX > 1, IDS), "not float16"),
        (lambda: evaluate(None, CLIQUES), "a model needs a catalog"),
        (lambda: evaluate(None, None, Distances(MATRIX, IDS)), "without cliques"),
        (lambda: evaluate(None, CLIQUES, Distances(MATRIX, IDS), rerank=5), "not of Distances"),
    ],
)
def test_a_mistake_raises(call, message):
    with pytest.raises(coverseek.UsageError, match=message):
        call()
