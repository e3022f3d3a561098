"""What `scan` and `group` print and write."""

import csv
import io
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from samples import chroma_files, msd_song, write_msd

ODD = os.fsdecode(b'=a,"b"\x1b\xff.npy')


def rows_of(text):
    rows = list(csv.DictReader(io.StringIO(text)))
    assert all(None not in row and None not in row.values() for row in rows)
    return rows


@pytest.fixture
def mix(coverseek):
    """in/3.npy, a stranger, and in/5.npy two semitones up."""
    tracks = chroma_files("in", 8, beats=260)
    stranger = chroma_files("other", 1, beats=300, seed=1)[0]
    np.save("mix.npy", np.concatenate([tracks[3], stranger, np.roll(tracks[5], 2, axis=1)]))
    coverseek("add", "lib", "in")


def test_a_set_list_reads_alike_in_every_format(coverseek, mix):
    found = coverseek.json("scan", "lib", "mix.npy")
    first, gap, last = segments = found["segments"]
    assert (Path(found["query"]).name, found["candidates"]) == ("mix.npy", 8)
    assert [Path(first["id"]).name, gap["id"], Path(last["id"]).name] == ["3.npy", None, "5.npy"]
    assert [s["verdict"] for s in segments] == ["copy", "none", "copy"]
    assert [s["first_beat"] for s in segments] == pytest.approx([0, 263, 563], abs=16)
    assert (last["transpose"], last["start"], last["end"], gap["score"]) == (10, None, None, None)

    rows = rows_of(coverseek("scan", "lib", "mix.npy", "--csv")[0])
    assert [(row["id"], int(row["first_beat"]), row["start"]) for row in rows] == [
        (s["id"] or "", s["first_beat"], "") for s in segments
    ]
    assert float(rows[2]["score"]) == last["score"]

    lines = coverseek("scan", "lib", "mix.npy")[0].splitlines()
    assert [line.split()[0] for line in lines[2:6]] == ["title", "3.npy", "(unidentified)", "5.npy"]
    assert " −2 " in lines[5]
    assert lines[6] == "2 performances in 828 beats, and 1 unidentified stretch."


def test_a_scan_goes_on_past_a_bad_recording(coverseek, mix):
    Path(ODD).write_text("not an array")
    scan = ["scan", "lib", ODD, "mix.npy"]
    lists = sorted(coverseek.lines(*scan, status=3), key=lambda found: len(found["segments"]))
    assert [("error" in found, len(found["segments"])) for found in lists] == [(1, 0), (0, 3)]
    rows = rows_of(coverseek(*scan, "--csv", status=3)[0])
    assert [row["error"] for row in rows if '"b"' in row["query"]] == [lists[0]["error"]]
    output, errors = coverseek(*scan, status=3)
    assert output.startswith("mix.npy\n")
    assert r"\x1b\xff.npy" in errors


@pytest.mark.parametrize("model", ["ftm", "ftm,window=130"])
def test_a_scan_makes_no_query_that_is_too_short_for_the_model(coverseek, mix, model):
    songs = np.load("mix.npy")
    np.save("show.npy", np.concatenate([songs[300:330], np.zeros((20, 12)), songs, songs]))
    options = ("--model", model, "--rerank", 4)
    for command, key in [("scan", "segments"), ("search", "matches")]:
        found = coverseek.json(command, "lib", "show.npy", *options)[key]
        assert {Path(row["id"]).name for row in found if row.get("verdict") == "copy"} == {
            "3.npy",
            "5.npy",
        }


def test_only_narrows_a_scan_and_a_grouping(coverseek, mix):
    Path("some.txt").write_text("in/5\nin/6\n")
    found = coverseek.json("scan", "lib", "mix.npy", "--only", "some.txt")
    assert [Path(s["id"]).name for s in found["segments"] if s["id"]] == ["5.npy"]
    grouping = coverseek.json("group", "lib", "--only", "some.txt", "--rerank", "all")
    assert (grouping["works"], grouping["tracks"]) == ([], 2)
    assert coverseek("group", "lib")[0] == "No covers or copies found among 8 tracks.\n"


def test_harmonies_of_the_wrong_size_are_refused_with_the_remedy(coverseek, mix):
    (rows,) = (p for p in Path("lib/shards").glob("*.rows.npy") if np.load(p).shape[1] == 12)
    counts = np.load(str(rows).replace("rows", "keys"), mmap_mode="r+")[:, 1]
    counts[:2] = 10, counts[:2].sum() - 10
    for command in ("group lib", "scan lib mix.npy", "search lib mix.npy"):
        assert "--model harmonies" in coverseek.error(*command.split())
    coverseek("remove", "lib", "--model", "harmonies")
    coverseek("group", "lib")


@pytest.fixture
def works(coverseek):
    """A song with a copy and a cover, and an MSD song twice, among others."""
    tracks = chroma_files("in", 6, beats=260)
    shutil.copy("in/0.npy", f"in/{ODD}")
    noise = np.random.default_rng(9).random(tracks[0].shape) ** 3
    np.save("in/cover.npy", np.roll(tracks[0], 4, axis=1) + noise)
    for number in range(2):
        song = msd_song(1, 260, track_id=f"TR{number}", title="=Long " * 40)
        write_msd(f"in/{number}.h5", song)
    coverseek("add", "lib", "in")


def test_works_read_alike_in_every_format(coverseek, works):
    found = coverseek.json("group", "lib")["works"]
    assert [[track["recording"] for track in work["tracks"]] for work in found] == [
        [1, 1, 2],
        [3, 3],
    ]
    assert found[0]["tracks"][1]["id"].endswith('=a,"b"\x1b\ufffd.npy')
    assert sorted(link["verdict"] for link in found[0]["links"]) == ["copy", "cover"]
    assert sorted(found[1]["links"][0]["between"]) == [0, 1]

    rows = rows_of(coverseek("group", "lib", "--csv")[0])
    assert [(int(row["work_id"]), row["track_id"], int(row["recording"])) for row in rows] == [
        (number, track["id"], track["recording"])
        for number, work in enumerate(found, 1)
        for track in work["tracks"]
    ]
    assert rows[3]["title"].startswith("'=Long")

    lines = coverseek("group", "lib")[0].splitlines()
    assert max(map(len, lines)) <= 100
    assert [i for i, line in enumerate(lines) if " copy " in line] == [2, 6]
    assert lines[-1] == "2 works hold 5 of the 10 tracks, in 3 recordings."


def test_eval_takes_the_works(coverseek, works):
    for _ in range(2):
        coverseek("group", "lib", "--cliques-out", "works.csv", "--report", "works.html")
    scores = coverseek.json("eval", "lib", "--cliques", "works.csv")
    assert (scores["queries"], scores["map"]) == (5, 1)


@pytest.mark.parametrize(
    "command",
    [
        "search lib mix.npy --report",
        "scan lib mix.npy --report",
        "group lib --report",
        "group lib --cliques-out",
    ],
)
def test_a_users_file_is_refused_before_the_job(coverseek, mix, command):
    Path("mine").write_text("<!doctype html>\n<html lang='en'>\n<title>Mine</title>")
    output, errors = coverseek(*command.split(), "mine", status=2)
    assert (output, "cannot be the output" in errors) == ("", True)
    assert Path("mine").read_text().endswith("Mine</title>")
    assert coverseek(*command.split(), "no/file", status=1)[0] == ""


def test_the_list_and_the_page_need_a_file_each(coverseek, mix):
    errors = coverseek.error("group", "lib", "--cliques-out", "x", "--report", "./x", status=2)
    assert "is named for two outputs" in errors
    output = coverseek("group", "lib", "--cliques-out", "/dev/stdout", "--report", "x")[0]
    assert output.startswith("work_id,track_id\n")
