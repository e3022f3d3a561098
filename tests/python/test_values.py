"""Results pickle, compare and turn into records, and objects go to other processes."""

import copy
import multiprocessing
import pickle
import threading
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import chroma, program

import coverseek
from coverseek import Catalog, Model, Runtime, Searcher, Track

CLIQUES = [[f"{work}a", f"{work}b"] for work in range(4)]
MIX = np.concatenate([chroma(seed, 260) for seed in (3, 50, 2)])


@pytest.fixture
def catalog() -> Catalog:
    """Four works of two versions, with no times, so that every stretch holds NaN."""
    catalog = Catalog("lib", create=True)
    for work, (a, b) in enumerate(CLIQUES):
        cover = np.roll(chroma(work, 260), work, axis=1) + chroma(100 + work, 260)
        catalog.add_tracks([Track(chroma(work, 260), id=a, title="Jóga"), Track(cover, id=b)])
    return catalog


def results_of(catalog: Catalog) -> list:
    """One of each kind."""
    Path("empty.npy").touch()
    with pytest.warns(coverseek.Notice, match="skipped"):
        added = catalog.add_files("empty.npy")
    answer = Searcher(catalog, rerank=2).search_ids("0a")[0]
    set_list = coverseek.scan(catalog, MIX)
    grouping = coverseek.group(catalog)
    evaluation = coverseek.evaluate(catalog, CLIQUES, "ftm")
    differences = coverseek.differences(coverseek.evaluate(catalog, CLIQUES), evaluation)
    work, alignment = grouping.works[0], answer.matches[0].alignment
    return [
        *(added, catalog.embed(), catalog.list_tracks()[0]),
        *(answer, answer.matches[0], alignment, alignment.a),
        coverseek.compare("0a", "0b", catalog=catalog),
        *(set_list, set_list.segments[0]),
        *(grouping, work, work.tracks[0], work.links[0]),
        *(evaluation, evaluation.coverage, evaluation.queries[0]),
        *(differences, differences.map),
        coverseek.evaluate_triplets(catalog, [("0a", "0b", "1a")]),
    ]


def test_every_kind_of_result_is_a_value_and_makes_a_table(catalog):
    results = results_of(catalog)
    kinds = {kind for kind in vars(coverseek).values() if hasattr(kind, "records")}
    assert set(map(type, results)) == {kind for kind in kinds if isinstance(kind, type)}
    for result in results:
        twin = pickle.loads(pickle.dumps(result))
        assert twin == result == copy.deepcopy(result)
        assert (hash(twin), repr(twin)) == (hash(result), repr(result))
        assert [other for other in [*results, None] if other == twin] == [result]
        assert " at 0x" not in repr(result)
        table = pd.DataFrame(result.records())
        assert len(table) > 0
        assert table.equals(pd.DataFrame(coverseek.records(twin)))
        for cell in table.to_numpy().flat:
            assert isinstance(cell, (str, int, float, list, type(None)))


def test_results_that_differ_deep_inside_are_unequal(catalog):
    def search(query):
        return Searcher(catalog).search(query, 1)

    times = np.arange(260)
    assert search(Track(chroma(0, 260), times)) == search(Track(chroma(0, 260), times))
    assert search(Track(chroma(0, 260), times)) != search(Track(chroma(0, 260), times * 2))
    assert Track(chroma(1)) == Track(chroma(1)) != Track(chroma(2))
    assert len({catalog, Catalog("lib"), Model("ftm"), Model("ftm"), Model("ftm,hop=2")}) == 3


def test_results_from_a_pickle_give_the_same_pages(catalog):
    for result in results_of(catalog):
        twin = pickle.loads(pickle.dumps(result))
        if isinstance(result, coverseek.Comparison):
            result.plot("ours.svg")
            twin.plot("twin.svg")
        elif type(result).__name__ in ("Answer", "SetList", "Grouping", "Evaluation"):
            coverseek.write_report(catalog, result, "ours.html")
            coverseek.write_report(catalog, iter([twin]), "twin.html")
            assert Path("ours.html").read_text() == Path("twin.html").read_text()
    assert Path("ours.svg").read_text() == Path("twin.svg").read_text()


def test_the_records_of_answers_are_the_programs_matches(catalog):
    table = pd.DataFrame(coverseek.records(Searcher(catalog, rerank=2).search_all(3)))
    lines = program("search", "lib", "--all", "-k", 3, "--rerank", 2)
    expected = pd.json_normalize(lines, "matches", "query", sep="_")
    assert table["rank"].tolist() == [1, 2, 3] * 8
    for column in ["query", "id", "verdict", "score", "transpose", "a_first_beat", "b_end_beat"]:
        assert table[column].fillna(-1).tolist() == pytest.approx(
            expected[column].fillna(-1).tolist()
        )


def test_a_query_without_matches_keeps_a_row_with_the_same_keys(catalog):
    found, bad = coverseek.records(Searcher(catalog).search_listed(["0a", "nobody"], 1))
    assert list(found) == list(bad)
    assert (bad["query"], bad["rank"], bad["id"], bad["a_start"]) == ("nobody", None, None, None)
    assert bad["problem"]


def test_the_records_of_set_lists_and_works(catalog):
    segments = coverseek.scan(catalog, Track(MIX, np.arange(len(MIX)), id="mix")).records()
    assert [(row["query"], row["id"]) for row in segments] == [
        ("mix", id) for id in ("3a", None, "2a")
    ]
    assert [row["start"] for row in segments] == pytest.approx([0, 260, 520], abs=16)
    works = pd.DataFrame(coverseek.group(catalog).records())
    assert works.groupby("work_id").track_id.apply(list).tolist() == CLIQUES
    assert coverseek.evaluate(catalog, works).map == 1
    assert coverseek.group(catalog, only=["0a", "1a"]).records() == []


@pytest.mark.filterwarnings("ignore:lda is lowered")
def test_a_model_travels_whole_with_its_settings(catalog):
    coverseek.train(catalog, "ftm-lda", cliques=CLIQUES).save("trained")
    catalog.add_vectors("mine", catalog.ids(), np.random.default_rng(0).random((8, 3, 5)))
    for text in ("seek", "ftm", "trained", "mine", "mine,reduce=meanmin"):
        searcher = Searcher(catalog, text, metric="cosine", rerank=3, only=catalog.ids()[1:])
        pickled = pickle.dumps(searcher)
        if text == "trained":
            Path(text).unlink()
        twin = pickle.loads(pickled)
        assert twin.model == searcher.model
        assert twin.search_all() == searcher.search_all()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["spawn", "fork"])
def test_a_pool_takes_calls_and_gives_back_results_and_errors(catalog, method):
    searcher = Searcher(catalog, runtime=Runtime("cpu"))
    tracks = [catalog.track(id) for id in catalog.ids()]
    expected = searcher.search_tracks(tracks)  # which starts this process's threads
    evaluate = partial(coverseek.evaluate, catalog, CLIQUES)
    models = [Model(), Model("ftm")]
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(searcher.search, tracks).get(120) == expected
        assert pool.map_async(evaluate, models).get(120) == list(map(evaluate, models))
        assert pool.apply_async(Catalog.ids, [catalog]).get(120) == catalog.ids()
        with pytest.raises(coverseek.Error, match="no track 'nobody'"):
            pool.apply_async(catalog.track, ["nobody"]).get(120)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_uses_a_searcher_that_a_thread_of_its_parent_holds(catalog):
    inside, leave = threading.Event(), threading.Event()

    def hold_the_job(*_):
        if threading.current_thread() is holder:
            inside.set()
            leave.wait()

    searcher = Searcher(catalog, runtime=Runtime(progress=hold_the_job))
    holder = threading.Thread(target=searcher.search_all)
    expected = searcher.search_all()

    def search():
        assert searcher.search_all() == expected

    holder.start()
    inside.wait()
    child = multiprocessing.get_context("fork").Process(target=search, daemon=True)
    child.start()
    child.join(120)
    leave.set()
    holder.join()
    assert child.exitcode == 0
