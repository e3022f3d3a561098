"""The package gives what the program gives, and takes what Python users have."""

import os
import pickle
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from support import RATE, chroma, program, song, write_wave

import coverseek
from coverseek import Catalog, Model, Searcher, Track


@pytest.fixture
def catalog() -> Catalog:
    """Six works of two versions: 0a, 0b, 1a and so on."""
    catalog = Catalog(Path("lib"), create=True)
    for work in range(6):
        cover = np.roll(chroma(work), work, axis=1) + chroma(100 + work) * work / 4
        catalog.add_tracks([Track(chroma(work), id=f"{work}a"), Track(cover, id=f"{work}b")])
    return catalog


CLIQUES = [[f"{work}a", f"{work}b"] for work in range(6)]


def write_cliques() -> Path:
    path = Path("cliques.csv")
    path.write_text("work_id,track_id\n" + "".join(f"{a},{a}\n{a},{b}\n" for a, b in CLIQUES))
    return path


def test_searches_match_the_programs(catalog: Catalog) -> None:
    answers = Searcher(catalog, rerank=3).search_all(5)
    expected = program("search", "lib", "--all", "-k", 5, "--rerank", 3)
    for answer, line in zip(answers, expected, strict=True):
        assert answer.query == line["query"]
        assert answer.ids == [match["id"] for match in line["matches"]]
        assert answer.distances == pytest.approx([match["distance"] for match in line["matches"]])
        scores = [match.alignment and match.alignment.score for match in answer.matches]
        assert scores == pytest.approx([match.get("score") for match in line["matches"]])


def test_a_listing_matches_the_programs(catalog: Catalog) -> None:
    catalog.add_tracks([Track(chroma(9), id="new", title="Jóga", artist="Björk", isrc="X")])
    assert [track.id for track in catalog.list_tracks()] == catalog.ids()
    assert [track.id for track in catalog.list_tracks("A", only=["1a", "1b"])] == ["1a"]
    (track,), (line,) = catalog.list_tracks("BJÖRK"), program("list", "lib", "BJÖRK")
    assert {key: getattr(track, key) for key in line} == line
    assert (track.isrc, track.album, track.beats) == ("X", "", 120)


def test_covers_only_and_lists_of_queries(catalog: Catalog) -> None:
    np.save("query.npy", chroma(0))
    Path("queries.txt").write_text("query.npy\n1a\n")
    searcher = Searcher(catalog)
    for answers in (
        searcher.search_listed(["query.npy", "1a"], covers_only=True),
        searcher.search_listed(Path("queries.txt"), covers_only=True),
    ):
        assert [(a.ids, a.more_covers) for a in answers] == [(["0a", "0b"], False), (["1b"], False)]
    assert searcher.search(chroma(0), 1).more_covers
    assert searcher.search_ids("0a", covers_only=True)[0].ids == ["0b"]
    with pytest.raises(coverseek.UsageError, match="rerank is 0"):
        Searcher(catalog, rerank=0).search_all(covers_only=True)


def test_compare_takes_the_names_of_a_catalogs_tracks(catalog: Catalog) -> None:
    expected = coverseek.compare(catalog.track("1a"), catalog.track("1b"))
    assert coverseek.compare("1a", "1b", catalog=catalog).score == expected.score
    assert coverseek.compare(chroma(1), "1b", catalog=catalog).score == expected.score


def test_every_kind_of_query_gets_the_same_answer(catalog: Catalog) -> None:
    query = chroma(2)[5:]
    np.save("query.npy", query)
    searcher = Searcher(catalog, "ftm", only=["1a", "2a", "3a"], metric="manhattan")
    model = Model("ftm,metric=manhattan")
    answers = [
        searcher.search(query),
        searcher.search(Track(query)),
        searcher.search(Path("query.npy")),
        *searcher.search_files(["query.npy"]),
        *searcher.search_tracks([query.T]),
        *searcher.search_vectors(coverseek.embed([query], model)),
    ]
    ids, vectors = catalog.vectors(model, only=["1a", "2a", "3a"])
    distances = np.abs(vectors - coverseek.embed([query], model)).sum(axis=1)
    for answer in answers:
        assert answer.ids == [ids[row] for row in distances.argsort()]
        assert answer.distances == pytest.approx(np.sort(distances), rel=1e-5)
    assert searcher.search_ids(["2b"], 1)[0].ids == ["2a"]


@pytest.mark.filterwarnings("ignore:lda is lowered")
def test_training_and_scores_match_the_programs(catalog: Catalog) -> None:
    path = write_cliques()
    program("train", "lib", "--method", "ftm-lda", "--cliques", path, "-o", "theirs")
    model = coverseek.train(catalog, "ftm-lda", cliques=CLIQUES)
    model.save("ours")
    assert Model.load("ours").hash == Model.load("theirs").hash

    expected = program("eval", "lib", "--cliques", path, "--model", "ours", "--model", "ftm")
    for ours, theirs in zip(
        coverseek.evaluate(catalog, path, [model, "ftm"]), expected, strict=True
    ):
        assert (ours.map, ours.map_interval) == (theirs["map"], theirs["map_interval"])
        assert ours.coverage.trained_on == theirs["trained_on"]
    assert coverseek.evaluate(catalog, CLIQUES, "ftm").map == expected[1]["map"]
    triplets = coverseek.evaluate_triplets(catalog, [("1a", "1b", "2a"), ("1a", "2a", "1b")])
    assert (triplets.right, triplets.triplets) == (1, 2)


def test_a_comparison_outlives_its_arguments_and_its_path_outlives_it() -> None:
    times = np.arange(100) / 2
    b = Track(np.roll(chroma(1)[20:], 4, axis=1), times)
    comparison = coverseek.compare(Track(chroma(1), np.arange(120)), b)
    assert (comparison.verdict, comparison.transpose) == ("copy", 4)
    assert comparison.tempo_ratio == pytest.approx(2, rel=0.05)
    del b
    comparison.plot("match.svg")
    assert "+4 semitones" in Path("match.svg").read_text()
    path = comparison.path
    del comparison
    assert len(path) > 80
    assert np.median(path[:, 0] - path[:, 1]) == 20


def test_a_comparison_of_a_drone_has_an_empty_path() -> None:
    comparison = coverseek.compare(np.ones((50, 12)), chroma(1))
    assert (comparison.is_cover, comparison.path.shape) == (False, (0, 2))


def test_samples_in_any_layout_give_what_their_file_gives() -> None:
    samples = song(1)
    write_wave("song.wav", samples)
    expected = Track.from_file("song.wav")
    mono = samples / np.float32(32768)
    other = song(2) / np.float32(32768)
    stereo = np.stack([mono + other, mono - other])
    for layout in (mono, samples, stereo, stereo.T.astype(float, order="C"), mono.repeat(2)[::2]):
        track = Track.from_samples(layout, RATE)
        assert np.array_equal(track.times, expected.times)
        assert track.chroma == pytest.approx(expected.chroma, abs=1e-3)


def test_chroma_of_any_type_and_order_is_scaled_beat_by_beat() -> None:
    values = (chroma(1) * 100).astype(int) + 1
    backwards = values[::-1].astype(float)[::-1]
    for array in (values, values.T, values.astype(np.float16), backwards, values.tolist()):
        expected = values / values.max(axis=1, keepdims=True)
        assert Track(array).chroma == pytest.approx(expected, abs=1e-5)


def test_large_arrays_are_not_copied_by_numpy() -> None:
    catalog = Catalog("lib", create=True)
    ids = [f"{row:03}" for row in range(200)]
    vectors = np.random.default_rng(0).random((200, 4000), np.float32)
    tracemalloc.start()
    catalog.add_vectors("wide", ids, vectors)
    stored = catalog.vectors("wide")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < vectors.nbytes / 4
    assert not stored[1].flags.owndata
    assert stored[0] == ids
    assert np.array_equal(stored[1], vectors)


def test_a_track_may_have_several_vectors() -> None:
    catalog = Catalog("lib", create=True)
    catalog.add_vectors("mine", ["a", "b"], [[[1], [14], [np.nan]], [[0], [10], [20]]])
    ids, stored = catalog.vectors("mine")
    assert (ids, stored.ravel().tolist()) == (list("aabbb"), [1, 14, 0, 10, 20])
    for reduction, distance in [("min", 1), ("meanmin", 2.5), ("mean", 53 / 6)]:
        answer = next(iter(Searcher(catalog, f"mine,reduce={reduction}").search_all(1)))
        assert list(answer.distances) == pytest.approx([distance])
    with pytest.raises(coverseek.Error, match="segments"):
        catalog.add_vectors("mine", ["a"], [1.0])


def test_names_need_not_be_utf8() -> None:
    name = os.fsdecode(b"caf\xe9.npy")
    np.save(name, chroma(1))
    Path(f"empty {name}").touch()
    catalog = Catalog("lib", create=True)
    ((skipped, reason),) = catalog.add_files(".").skipped
    assert (Path(skipped).name, reason) == (f"empty {name}", "the file is empty")
    assert catalog.ids() == [str(Path(name).absolute())] == [catalog.track(name).id]
    with pytest.raises(coverseek.Error, match=f"empty {name}: the file is empty"):
        Track.from_file(f"empty {name}")


def test_a_catalog_is_changed_merged_and_pickled(catalog: Catalog) -> None:
    other = Catalog("other", create=True)
    assert other.merge(catalog).added == 12
    assert other.remove(["0a", "0b"]) == 2
    assert other.embed("ftm").embedded == other.remove_vectors("ftm") == 10
    other.check()
    os.chdir("lib")
    assert len(pickle.loads(pickle.dumps(other))) == 10
    track = Track(chroma(1), np.arange(120), "id", "title", "artist", "mine")
    for original in (track, other.track("1a")):
        copy = pickle.loads(pickle.dumps(original))
        assert repr(copy) == repr(original)
        assert np.array_equal(copy.chroma, original.chroma)
        assert np.array_equal(copy.times, original.times, equal_nan=True)


def test_a_note_is_a_warning() -> None:
    with pytest.warns(coverseek.Notice, match="the catalog is empty"):
        Searcher(Catalog("lib", create=True))


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda _: Catalog("typo"), coverseek.Error, "no catalog here"),
        (lambda _: Track(np.ones((5, 7))), ValueError, "5 × 7"),
        (lambda _: Track([[1], [2, 3]]), TypeError, "ArrayLike"),
        (lambda _: Track(-chroma(1)), coverseek.Error, "negative"),
        (lambda _: Track(np.ones((0, 12))), coverseek.Error, "no beats"),
        (lambda _: Track(chroma(1), np.arange(3)), ValueError, "3 times for 120 beats"),
        (lambda _: Track(chroma(1), -np.arange(120)), coverseek.Error, "runs backwards"),
        (lambda _: Track.from_samples(np.zeros(RATE * 9), RATE), coverseek.Error, "silent"),
        (lambda _: Track.from_samples(song(1) * np.nan, RATE), coverseek.Error, "not finite"),
        (lambda _: Track.from_samples(song(1), 0), ValueError, "0 Hz"),
        (lambda _: Track.from_samples(np.ones((2, 2, 2)), RATE), ValueError, "3 axes"),
        (lambda _: coverseek.Runtime("gpu"), ValueError, "auto, cpu, cuda"),
        (lambda _: Model("klda"), coverseek.UsageError, "has to be trained"),
        (lambda c: c.add_tracks([Track(chroma(1))]), coverseek.Error, "no id"),
        (lambda c: c.add_tracks([None]), TypeError, "None"),
        (lambda c: c.remove("nobody"), coverseek.Error, "no track 'nobody'"),
        (lambda c: Searcher(c).search("gone.mp3"), coverseek.Error, "gone.mp3"),
        (lambda c: Searcher(c).search("."), ValueError, "is a folder"),
        (lambda c: Searcher(c).search_all(0), ValueError, "from 1"),
        (lambda c: Searcher(c, rerank="deep"), ValueError, "deep"),
        (lambda c: Searcher(c, "ftm").search(chroma(1, 9)), coverseek.Error, "has 9 beats"),
        (lambda c: Searcher(c).search_vectors(np.ones((1, 3))), coverseek.Error, "3 dimensions"),
        (lambda c: coverseek.write_report(c, [], "r.html"), ValueError, "no results"),
    ],
)
def test_a_mistake_raises(
    catalog: Catalog, call: Callable[[Catalog], object], kind: type[Exception], message: str
) -> None:
    with pytest.raises(kind, match=message):
        call(catalog)
