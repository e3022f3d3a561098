"""Lists of queries, `--covers-only`, and `compare` on a catalog's tracks."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest
from samples import chroma_files


@pytest.fixture
def library(coverseek):
    """Six songs, and query.npy, which has three copies in three keys."""
    chroma_files("in", 6, beats=200)
    query = chroma_files("other", 1, beats=200, seed=1)[0]
    np.save("query.npy", query)
    for key in range(3):
        np.save(f"in/copy{key}.npy", np.roll(query, key, axis=1))
    coverseek("add", "lib", "in")


def stems(matches):
    return [Path(match["id"]).stem for match in matches]


@pytest.mark.parametrize("model", ["seek", "ftm,rerank=5"])
@pytest.mark.parametrize("only", [[], ["--covers-only"]])
def test_an_answer_says_when_more_than_k_pass(coverseek, library, model, only):
    for k, more in (2, True), (3, False), (7, False), (2**64 - 1, False):
        search = ("search", "lib", "query.npy", "--model", model, "-k", k, *only)
        answer = coverseek.json(*search)
        assert (len(answer["matches"]), answer["more_covers"]) == (min(k, 3 if only else 9), more)
        assert ("raise -k" in coverseek(*search)[0]) == more
        rows = csv.DictReader(io.StringIO(coverseek(*search, "--csv")[0]))
        assert {row["more_covers"] for row in rows} == {str(more).lower()}


def test_covers_only_may_find_none(coverseek, library):
    search = ("search", "lib", "--id", 0, "--covers-only")
    answer = coverseek.json(*search)
    assert (answer["matches"], answer["cover_found"], answer["rerank"]) == ([], False, 8)
    assert coverseek(*search)[0].endswith("\nNo cover found.\n")
    (row,) = csv.DictReader(io.StringIO(coverseek(*search, "--csv")[0]))
    assert (row["id"], row["more_covers"]) == ("", "false")


def test_a_cover_is_kept_though_others_rank_ahead_of_it(coverseek):
    """Shuffled bars are near the query but align poorly. A quotation is the other way round."""
    random = np.random.default_rng(0)
    chords = np.array([np.roll([1, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0], key) for key in range(12)])
    query = chords[random.integers(12, size=120).repeat(2)] + 0.3 * random.random((240, 12))
    np.save("query.npy", query)
    Path("in").mkdir()
    for i in range(40):
        np.save(f"in/shuffled{i}.npy", random.permutation(query.reshape(-1, 4, 12)).reshape(-1, 12))
        quoting = random.random((1100 if i % 4 == 0 else 240, 12)) ** 3
        quoting[100 : 110 + i // 2] = query[100 : 110 + i // 2]
        np.save(f"in/quoting{i}.npy", quoting)
    coverseek("add", "lib", "in")

    search = ("search", "lib", "query.npy", "-k")
    ranking = coverseek.json(*search, 80)["matches"]
    covers = [match for match in ranking if match["is_cover"]]
    assert covers != ranking[: len(covers)]
    for k in len(covers) - 1, len(covers), 80:
        answer = coverseek.json(*search, k, "--covers-only")
        assert (answer["matches"], answer["more_covers"]) == (covers[:k], k < len(covers))
    last = ranking.index(covers[-1])
    assert [coverseek.json(*search, k)["more_covers"] for k in (last, last + 1)] == [True, False]


def test_covers_only_needs_alignment(coverseek, library):
    for options in ("--rerank", 0), ("--model", "ftm"):
        error = coverseek.error("search", "lib", "--all", "--covers-only", *options, status=2)
        assert "rerank is 0" in error
    assert "more_covers" not in coverseek.json("search", "lib", "--id", 0, "--rerank", 0)

    np.save("v.npy", np.eye(2))
    Path("ids").write_text("0\nbare\n")
    for catalog in "lib", "vectors":
        coverseek("add", catalog, "--vectors", "v.npy", "--ids", "ids")
    options = ("--covers-only", "--model", "v", "--rerank", 5)
    assert "excludes" in coverseek.error("search", "lib", "--vectors", "v.npy", *options, status=2)
    assert "no chroma" in coverseek.error("search", "vectors", "--all", *options, status=2)
    assert (
        "no chroma" in coverseek.json("search", "lib", "--id", "bare", *options, status=3)["error"]
    )
    assert "bare: has imported vectors" in coverseek.error("compare", 0, "bare", "--catalog", "lib")


def test_a_list_mixes_tracks_and_files_and_keeps_its_order(coverseek, library):
    Path("in/3.npy").unlink()
    Path("queries.txt").write_text("copy1\nquery.npy\ntypo\nin/3.npy\nother\nin/0.npy\n")
    answers = coverseek.lines("search", "lib", "--queries", "queries.txt", status=3)
    assert "neither a track of the catalog nor a file" in answers.pop(2)["error"]
    alone = ["--id=copy1", "query.npy", "--id=3", "other/0.npy", "--id=0"]
    assert answers == [coverseek.json("search", "lib", query) for query in alone]


def test_a_listed_file_is_found_however_its_path_is_spelled(coverseek, library):
    Path("Bjo\u0308rk").mkdir()
    file = Path("query.npy").rename("Bjo\u0308rk/J\u00f3ga.npy")
    Path("queries.txt").write_text("Bj\u00f6rk\\Jo\u0301ga.npy\n")
    answer = coverseek.json("search", "lib", "--queries", "queries.txt")
    assert (answer["query"], answer["cover_found"]) == (str(file.resolve()), True)


def test_a_listing_is_a_list_of_queries(coverseek, library):
    Path("copies.csv").write_text(coverseek("list", "lib", "/copy", "--csv")[0])
    answers = coverseek.lines("search", "lib", "--queries", "copies.csv", "--covers-only")
    assert [sorted(stems(answer["matches"])) for answer in answers] == [
        ["copy1", "copy2"],
        ["copy0", "copy2"],
        ["copy0", "copy1"],
    ]


def test_a_file_is_not_mistaken_for_a_track_of_its_name(coverseek, library):
    Path("query.npy").rename("1.npy")
    Path("queries.txt").write_text("1.npy\n")
    assert coverseek.json("search", "lib", "--queries", "queries.txt")["cover_found"]
    assert coverseek.json("compare", "1.npy", "copy0", "--catalog", "lib")["is_cover"]
    assert not coverseek.json("compare", "in/1.npy", "copy0", "--catalog", "lib")["is_cover"]


def test_compare_takes_a_catalogs_tracks_without_their_files(coverseek, library):
    expected = coverseek.json("compare", "in/copy0.npy", "in/copy2.npy")
    Path("in").rename("gone")
    for a in "copy0", "query.npy":
        assert coverseek.json("compare", a, "copy2", "--catalog", "lib", "--plot=m.svg") == expected
    assert "copy2.npy" in Path("m.svg").read_text()
    with open("query.npy", "rb") as file:
        assert (
            "same recording" in coverseek("compare", "-", "copy2", "--catalog=lib", stdin=file)[0]
        )
    assert "typo: is neither a track" in coverseek.error("compare", 0, "typo", "--catalog", "lib")
