"""Set lists, works and their pages are those of the program."""

from pathlib import Path

import numpy as np
import pytest
from support import chroma, program

import coverseek
from coverseek import Catalog, Track


@pytest.fixture
def catalog() -> Catalog:
    """Tracks 0 to 5, a copy of 0 and a cover of 1."""
    catalog = Catalog("lib", create=True)
    catalog.add_tracks([Track(chroma(seed, 260), id=str(seed)) for seed in range(6)])
    cover = np.roll(chroma(1, 260), 3, axis=1) + chroma(100, 260)
    catalog.add_tracks([Track(chroma(0, 260), id="copy"), Track(cover, id="cover")])
    return catalog


MIX = np.concatenate([chroma(seed, 260) for seed in (4, 50, 2)])


def ids_in(set_list: coverseek.SetList) -> list[str | None]:
    return [segment.match.id if segment.match else None for segment in set_list.segments]


def test_scan_takes_tracks_arrays_and_files(catalog: Catalog) -> None:
    timed = coverseek.scan(catalog, Track(MIX, np.arange(len(MIX)) / 2, id="mix"))
    assert (timed.query, ids_in(timed)) == ("mix", ["4", None, "2"])
    assert [s.stretch.start for s in timed.segments] == pytest.approx([0, 130, 260], abs=8)
    assert "'mix'" in repr(timed)
    assert ids_in(coverseek.scan_tracks(catalog, [MIX], only=["2"])[0]) == [None, "2"]

    np.save("mix.npy", MIX)
    (printed,) = program("scan", "lib", "mix.npy")
    assert [(s["id"], s["first_beat"]) for s in printed["segments"]] == [
        (s.match and s.match.id, s.stretch.first_beat)
        for s in coverseek.scan(catalog, "mix.npy").segments
    ]


def test_one_bad_recording_raises_and_a_batch_goes_on(catalog: Catalog) -> None:
    Path("bad.npy").write_text("not an array")
    with pytest.raises(coverseek.Error, match=r"bad\.npy"):
        coverseek.scan(catalog, "bad.npy")
    with pytest.raises(coverseek.UsageError, match="scan_files"):
        coverseek.scan(catalog, ".")
    (bad,) = coverseek.scan_files(catalog, "bad.npy")
    assert (bool(bad.problem), bad.segments) == (True, [])


def test_works_feed_an_evaluation(catalog: Catalog) -> None:
    grouping = coverseek.group(catalog, rerank="all")
    assert grouping.cliques() == [["0", "copy"], ["1", "cover"]]
    assert [[track.recording for track in w.tracks] for w in grouping.works] == [[1, 1], [2, 3]]
    assert [work.links[0].alignment.verdict for work in grouping.works] == ["copy", "cover"]
    assert "2 works hold 4 of the 8 tracks" in repr(grouping)
    assert coverseek.group(catalog, only=["0", "1", "cover"]).cliques() == [["1", "cover"]]
    coverseek.write_cliques(grouping.cliques(), "works.csv")
    with pytest.warns(coverseek.Notice, match="identical copy"):
        assert coverseek.evaluate(catalog, "works.csv").map == 1


def test_pages_are_the_programs(catalog: Catalog) -> None:
    np.save("mix.npy", MIX)
    searcher = coverseek.Searcher(catalog)
    for result, command in [
        (searcher.search("mix.npy"), "search lib mix.npy"),
        (searcher.search_all(), "search lib --all"),
        (coverseek.scan(catalog, "mix.npy"), "scan lib mix.npy"),
        (coverseek.scan_files(catalog, ["mix.npy"]), "scan lib mix.npy"),
        (coverseek.group(catalog), "group lib"),
    ]:
        coverseek.write_report(catalog, result, "ours.html")
        program(*command.split(), "--report", "theirs.html")
        assert "<section>" in Path("ours.html").read_text()
        assert Path("ours.html").read_text() == Path("theirs.html").read_text()
