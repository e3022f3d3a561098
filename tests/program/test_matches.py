"""What `compare` and a reranked `search` print."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest
from samples import chroma_files


@pytest.fixture
def excerpt(coverseek):
    """Beats 60 to 200 of in/3.npy, five semitones up."""
    tracks = chroma_files("in", 8, beats=260)
    np.save("excerpt.npy", np.roll(tracks[3][60:200], 5, axis=1))
    np.save("stranger.npy", chroma_files("other", 1, beats=260, seed=1)[0])
    coverseek("add", "lib", "in")


def test_compare_says_where_and_in_what_key(coverseek, excerpt):
    found = coverseek.json("compare", "in/3.npy", "excerpt.npy")
    assert (found["is_cover"], found["verdict"], found["transpose"]) == (True, "copy", 5)
    assert found["tempo_ratio"] == pytest.approx(1, abs=0.02)
    assert [found["a"]["first_beat"], found["a"]["end_beat"]] == pytest.approx([60, 200], abs=4)
    assert found["a"]["start"] is None
    assert coverseek.json("compare", "excerpt.npy", "in/3.npy")["transpose"] == 7
    assert not coverseek.json("compare", "in/3.npy", "stranger.npy")["is_cover"]


def test_a_match_reads_alike_in_every_format(coverseek, excerpt):
    alone = coverseek.json("compare", "excerpt.npy", "in/3.npy")
    answer = coverseek.json("search", "lib", "excerpt.npy")
    assert (answer["cover_found"], answer["rerank"]) == (True, 8)
    best = answer["matches"][0]
    assert best["id"].endswith("/3.npy")
    assert all(best[key] == value for key, value in alone.items() if key != "device")

    row = next(csv.DictReader(io.StringIO(coverseek("search", "lib", "excerpt.npy", "--csv")[0])))
    assert (row["id"], float(row["score"]), row["verdict"]) == (best["id"], best["score"], "copy")
    assert " copy " in coverseek("search", "lib", "excerpt.npy")[0]


def test_no_cover_found_is_an_answer_that_needs_reranking(coverseek, excerpt):
    assert coverseek.json("search", "lib", "stranger.npy")["cover_found"] is False
    assert "No cover found" in coverseek("search", "lib", "stranger.npy")[0]
    assert "cover_found" not in coverseek.json("search", "lib", "stranger.npy", "--rerank", 0)


def test_a_possible_match_shows_its_place_but_is_no_cover(coverseek, excerpt):
    jingle = np.roll(np.load("in/3.npy")[:32], 2, axis=1)
    np.save("jingle.npy", np.concatenate([np.load("stranger.npy"), jingle]))
    search = ["search", "lib", "jingle.npy", "-k", 1]
    answer = coverseek.json(*search)
    (match,) = answer["matches"]
    assert (answer["cover_found"], match["is_cover"], match["verdict"]) == (
        False,
        False,
        "possible",
    )
    table = coverseek(*search, "--report", "r.html")[0]
    assert table.splitlines()[-1].split()[2:4] == ["possible", "−2"]
    assert f"beats {match['a']['first_beat']}–" in table
    for text in (table, Path("r.html").read_text()):
        assert "No cover found, but a possible one" in text
        assert "no better than chance" not in text
