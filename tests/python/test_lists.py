"""Any iterable serves as a list, and cliques come in the forms that people keep them in."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import chroma, output_of

import coverseek
from coverseek import Catalog, Searcher, Track

pytestmark = pytest.mark.filterwarnings("error::coverseek.Notice")

CLIQUES = [["11", "12", "13"], ["21", "22"], ["31"]]
WORKS = ["x", "x", "x", "y", "y", "z"]
TRACKS = sum(CLIQUES, [])
BY_WORK = dict(zip("xyz", CLIQUES, strict=True))
TABLE = pd.DataFrame({"Work ID": WORKS, "year": 1999, "track": TRACKS})

ITERABLES = [
    list,
    tuple,
    iter,
    set,
    np.array,
    pd.Series,
    pd.Index,
    lambda x: dict.fromkeys(x).keys(),
]


@pytest.fixture
def catalog() -> Catalog:
    catalog = Catalog("lib", create=True)
    catalog.add_tracks(Track(chroma(int(id)), id=id) for id in TRACKS)
    return catalog


def as_read(cliques):
    coverseek.write_cliques(cliques, "cliques.csv")
    return coverseek.read_cliques("cliques.csv")


@pytest.mark.parametrize(
    "cliques",
    [
        CLIQUES,
        (set(clique) for clique in CLIQUES),
        BY_WORK,
        BY_WORK.items(),
        BY_WORK.values(),
        {work: dict.fromkeys(tracks, {}) for work, tracks in BY_WORK.items()},
        BY_WORK | {"z": "31"},
        dict(zip(TRACKS, WORKS, strict=True)),
        dict(zip(map(int, TRACKS), [0, 0, 0, 1, 1, 2], strict=True)),
        (WORKS, TRACKS),
        (np.array(TRACKS), np.array([0.0, 0, 0, 1, 1, 2])),
        (WORKS * 2, TRACKS * 2),
        [TABLE["Work ID"], TABLE.track],
        zip([0, 0, 0, 1, 1, 2], TRACKS, strict=True),
        TABLE,
        TABLE.astype({"track": int, "Work ID": "category"}),
        TABLE.set_index("track"),
        TABLE.set_index("track")["Work ID"],
        TABLE.set_index("Work ID").track,
        TABLE.groupby("Work ID").track,
        TABLE.groupby("Work ID").track.apply(list),
        TABLE.to_dict("list"),
        TABLE.to_dict("records"),
        pd.DataFrame(zip(TRACKS, WORKS, strict=True)),
    ],
)
def test_every_form_gives_the_same_cliques(cliques):
    assert as_read(cliques) == CLIQUES


def test_cliques_that_are_shaped_like_columns_or_rows_stay_cliques():
    for cliques in ([["a", "b"], ["c", "d"]], [["a", "b", "c"], ["d", "e", "f"]], [["a", "b"]]):
        assert as_read(cliques) == as_read(tuple(cliques)) == cliques


@pytest.mark.parametrize(
    ("cliques", "note"),
    [
        ([WORKS, TRACKS], "taken for columns, with 'x' as a work"),
        (zip(WORKS, TRACKS, strict=True), "rows of a table, with 'x' as a work"),
        (TABLE.assign(version=1), "tracks are taken from the column 'track'"),
        (TABLE.rename(columns={"Work ID": "clique", "year": "label"}), "the column 'clique'"),
    ],
)
def test_a_guess_gets_a_note(cliques, note):
    with pytest.warns(coverseek.Notice, match=note):
        assert as_read(cliques) == CLIQUES


@pytest.mark.parametrize(
    ("cliques", "kind", "message"),
    [
        (TRACKS, TypeError, "a clique is a list of tracks, not '11'"),
        ([["a", None]], TypeError, "not None"),
        ({"a": "x", "b": np.nan, "c": "x"}, coverseek.Error, "'b' has no work"),
        ((pd.array(["x", "x", None]), ["a", "b", "c"]), coverseek.Error, "'c' has no work"),
        (([*WORKS, "y"], [*TRACKS, "11"]), coverseek.Error, "'11' is in two works: x and y"),
        (TABLE.set_axis(["p", "q", "r"], axis=1), ValueError, "name them work_id and track_id"),
    ],
)
def test_what_is_not_cliques_is_refused(cliques, kind, message):
    with pytest.raises(kind, match=message):
        as_read(cliques)


@pytest.mark.parametrize("kind", ITERABLES)
def test_any_iterable_serves_as_a_list(catalog, kind):
    some = ["12", "21"]
    assert [info.id for info in catalog.list_tracks(only=kind(some))] == some
    assert [answer.query for answer in Searcher(catalog).search_ids(kind(some))] == some
    scores = coverseek.evaluate(catalog, map(kind, CLIQUES), kind(["ftm", "seek"]))
    assert scores == coverseek.evaluate(catalog, CLIQUES, ["ftm", "seek"])
    for id in some:
        np.save(id, chroma(1))
    assert catalog.add_files(kind([f"{id}.npy" for id in some])).added == 2
    assert catalog.remove(kind(["11", "13"])) == 2


def test_a_lone_item_is_not_taken_apart(catalog):
    searcher = Searcher(catalog)
    assert [answer.query for answer in searcher.search_ids("12")] == ["12"]
    assert searcher.search_tracks(chroma(12))[0].ids[0] == "12"
    assert catalog.add_tracks(Track(chroma(1), id="new")).added == 1
    assert coverseek.embed(chroma(1)).shape[0] == 1
    assert coverseek.embed(np.stack([chroma(1), chroma(2)])).shape[0] == 2
    Path("12").write_text("21\n")
    assert [info.id for info in catalog.list_tracks(only="12")] == ["21"]


def test_tables_and_cliques_name_their_tracks(catalog):
    for only in (TABLE[:5], TABLE[:5].to_dict("records"), CLIQUES[:2], {"x": TRACKS[:5]}):
        assert [info.id for info in catalog.list_tracks(only=only)] == TRACKS[:5]
    rows = [("11", "12", "21"), ("21", "22", "31")]
    expected = coverseek.evaluate_triplets(catalog, rows)
    for triplets in (iter(rows), np.array(rows), pd.DataFrame(rows)):
        assert coverseek.evaluate_triplets(catalog, triplets) == expected


def test_vectors_may_be_a_table_or_any_rows(catalog):
    vectors = np.random.default_rng(0).random((6, 3), np.float32)
    table = pd.DataFrame(vectors, index=map(int, TRACKS))
    for number, rows in enumerate([table, pd.Series(list(vectors)), iter(vectors)]):
        catalog.add_vectors(f"set{number}", table.index, rows)
        assert np.array_equal(catalog.vectors(f"set{number}")[1], vectors)
    with pytest.raises(TypeError, match="a set has no order"):
        catalog.add_vectors("mine", set(TRACKS), vectors)


def test_each_track_may_have_a_matrix_of_its_own_length(catalog):
    vectors = np.random.default_rng(0).random((6, 4), np.float32)
    parts = np.split(vectors, [1, 4])
    for number, given in enumerate([parts, iter(parts), pd.Series(parts)]):
        catalog.add_vectors(f"set{number}", TRACKS[:3], given)
        ids, stored = catalog.vectors(f"set{number}")
        assert ids == ["11", "12", "12", "12", "13", "13"]
        assert np.array_equal(stored, vectors)
    with pytest.raises(coverseek.UsageError, match="6 ids for 3 matrices"):
        catalog.add_vectors("mine", TRACKS, parts)


def test_a_generator_may_run_jobs_and_its_error_comes_through(catalog):
    searcher = Searcher(catalog)
    nearest = (searcher.search_ids(id)[0].ids[0] for id in TRACKS)
    assert len(searcher.search_ids(nearest)) == len(TRACKS)
    with pytest.raises(ZeroDivisionError):
        catalog.remove(str(11 // number) for number in (1, 0))
    assert catalog.ids() == TRACKS


def test_pandas_is_not_needed(catalog):
    script = f"""
import sys, coverseek
rows = coverseek.evaluate(coverseek.Catalog("lib"), {BY_WORK}).records()
print(len(rows), "pandas" in sys.modules)"""
    assert output_of(sys.executable, "-c", script) == "1 False\n"
