import csv
import io
import os
import pty
import shutil
from pathlib import Path

import numpy as np
import pytest
from samples import chroma_files, msd_song, write_msd

COMMANDS = """add remove merge info list chroma train embed search compare eval papers synth bench
demo doctor""".split()


@pytest.fixture
def library(coverseek):
    chroma_files("in", 4)
    Path("cliques.csv").write_text("work_id,track_id\na,0\na,1\nb,2\nb,9\n")
    Path("song.mp3").write_text("precious")
    coverseek("add", "lib", "in")


def test_every_command_has_help_with_an_example(coverseek):
    overview = coverseek("--help")[0]
    for command in COMMANDS:
        assert command in overview
        assert f"Example:\n  coverseek {command}" in coverseek(command, "--help")[0]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("", 2, "name a command"),
        ("serch lib", 2, "'serch' is not a command"),
        ("search lib", 2, "needs a query"),
        ("search lib --all -k 0", 2, "-k takes a whole number from 1"),
        ("search lib --all -k -1", 2, "-k takes"),
        ("search lib --all --json --csv", 2, "excludes"),
        ("search lib --all --metric taxi", 2, "euclidean, cosine, manhattan"),
        ("search lib --all --model klda", 2, "has to be trained"),
        ("search lib --all --model gone.safetensors", 1, "no model 'gone.safetensors'"),
        ("search lib --all --model cliques.csv", 1, "not a safetensors file"),
        ("search lib --id 7", 1, "no track '7'"),
        ("search typo --all", 1, "no catalog here"),
        ("add in lib", 1, "needs a new or empty folder"),
        ("eval lib", 2, "needs --cliques"),
        ("eval lib --cliques gone.csv", 1, "gone.csv: cannot be opened"),
        ("train lib --method klda -o model", 2, "--cliques"),
        ("train lib --method sparse -o no/model", 1, "no/model: cannot be written"),
        ("train lib --method ftm-lda --cliques cliques.csv -o cliques.csv", 2, "cannot be the"),
        ("chroma in/0.npy -o in/0.npy", 2, "cannot be the output"),
        ("chroma in/0.npy -o song.mp3", 2, "is a track's file"),
        ("compare --plot song.mp3 in/0.npy in/1.npy", 2, "is a track's file"),
        ("compare in/0.npy in/1.npy --plot m.png", 2, "draws SVG"),
        ("compare in/0.npy", 2, "B is required"),
        ("embed lib -o lib/catalog.sqlite", 2, "is part of a catalog"),
        ("embed lib -o lib/shards/000001.chroma.npy", 2, "is part of a catalog"),
    ],
)
def test_errors_name_their_cause(coverseek, library, arguments, status, message):
    assert message in coverseek.error(*arguments.split(), status=status)


def test_cuda_is_never_a_quiet_cpu_run(coverseek, library):
    doctor = coverseek.json("doctor")
    assert [doctor[part]["status"] for part in ("cpu", "blas", "reader")] == ["ok"] * 3
    if doctor["cuda"]["status"] == "ok":
        assert coverseek.json("embed", "lib", "--device", "cuda")["device"] == "cuda"
    else:
        assert "no usable GPU" in coverseek.error("embed", "lib", "--device", "cuda")


def test_results_say_how_they_were_made(coverseek, library):
    made = {"model": "ftm,hop=2", "metric": "cosine", "rerank": 0, "device": "cpu"}
    options = ("--model", "ftm,hop=2", "--metric", "cosine")
    answer = coverseek.json("search", "lib", "--id", "0", *options)
    assert answer.items() >= {**made, "candidates": 3}.items()
    scores = coverseek.json("eval", "lib", "--cliques", "cliques.csv", *options)
    assert scores.items() >= {**made, "candidates": 4, "queries": 2, "missing": 1}.items()
    assert "1 not in the catalog" in coverseek("eval", "lib", "--cliques", "cliques.csv")[0]


def test_notes_say_what_would_surprise(coverseek, library):
    coverseek("embed", "lib", "-o", "v.npy")
    np.save("v.npy", np.load("v.npy")[:3])
    Path("ids").write_text("0\n1\n2.mp3\n")
    load = ("add", "lib", "--vectors", "v.npy", "--ids", "ids")
    assert "1 of the 3 ids, such as '2.mp3', name no track" in coverseek(*load)[1]
    np.save("v.npy", -np.load("v.npy"))
    assert "3 of the vectors named 'v' are replaced" in coverseek(*load)[1]
    scores, notes = coverseek("eval", "lib", "--cliques=cliques.csv", "--model=ftm", "--model=v")
    assert "on the 2 tracks that all have a vector for; alone, one has 4" in notes
    assert "No track is named '9'" in scores

    np.save("clip.npy", np.load("in/0.npy")[:9])
    assert "too little harmony" in coverseek("search", "lib", "clip.npy")[1]
    assert "too little harmony" in coverseek("compare", "clip.npy", "in/0.npy")[1]
    Path("in/3.npy").unlink()
    assert "--prune drops" in coverseek("add", "lib", "in")[1]
    assert coverseek("help", "add")[0] == coverseek("add", "--help")[0]


def test_exported_vectors_score_alike_in_a_catalog_of_their_own(coverseek, library):
    coverseek("embed", "lib", "--model", "ftm", "-o", "v.npy")
    coverseek("add", "other", "--vectors", "v.npy", "--ids", "v.ids.txt")
    ours = coverseek.json("eval", "lib", "--cliques", "cliques.csv", "--model", "ftm")
    theirs = coverseek.json("eval", "other", "--cliques", "cliques.csv", "--rerank", 5)
    assert (theirs["map"], theirs["rerank"]) == (ours["map"], 0)


def test_a_damaged_candidate_is_not_a_match(coverseek, library):
    coverseek("embed", "lib", "--model", "ftm")
    shard = max(Path("lib/shards").glob("*.vectors.npy"))
    np.load(shard, mmap_mode="r+")[2] = np.nan
    for depth in (0, 9):
        search = ("search", "lib", "--id", 0, "--model", "ftm", "--rerank", depth)
        assert "damaged" in coverseek.error(*search)


def test_damaged_signatures_and_harmonies_are_safe_to_search_and_can_be_made_again(
    coverseek, library
):
    search = ("search", "lib", "--all")
    before = coverseek.lines(*search)
    random = np.random.default_rng(0)
    for shard in Path("lib/shards").glob("*.rows.npy"):
        rows = np.load(shard, mmap_mode="r+")
        rows[:] = random.integers(-128, 128, rows.shape)
    assert len(coverseek.lines(*search)) == len(before)
    assert "fails its checksum" in coverseek.error("info", "lib", "--check")
    for data in ("seek", "harmonies"):
        coverseek("remove", "lib", "--model", data)
    assert coverseek.lines(*search) == before


def test_csv_has_a_row_for_every_model_and_every_query(coverseek, library):
    def rows(*arguments, status=0):
        return list(csv.DictReader(io.StringIO(coverseek(*arguments, "--csv", status=status)[0])))

    scores = rows("eval", "lib", "--cliques", "cliques.csv", "--model", "ftm", "--model=ftm,hop=2")
    assert [row["model"] for row in scores] == ["ftm", "ftm,hop=2"]
    assert float(scores[0]["precision_at.10"]) == 0.1
    Path("in/bad.npy").touch()
    matches = rows("search", "lib", "in", "-k", 2, status=3)
    assert [row["rank"] for row in matches] == ["1", "2"] * 4 + [""]
    assert matches[-1]["error"] == "the file is empty"


def test_names_stay_text(coverseek):
    title = '=A("x"),\x1b[2J\u009b\n<b>'
    write_msd("song.h5", msd_song(1, title=title))
    chroma_files("[live]", 2)
    os.rename("[live]/1.npy", b"[live]/caf\xe9.npy")
    assert coverseek.json("add", "lib", "[live]", "song.h5")["added"] == 3
    search = ("search", "lib", "--id", "0")

    matches = coverseek.json(*search)["matches"]
    assert {match.get("title") for match in matches} == {title, None}
    table = coverseek(*search)[0]
    assert "\\x1b[2J\\xc2\\x9b\\x0a<b>" in table
    assert "caf\\xe9.npy" in table
    output = coverseek.start(*search, "--csv").communicate()[0].decode(errors="surrogateescape")
    assert "'" + title in [row["title"] for row in csv.DictReader(io.StringIO(output))]
    assert coverseek.json("search", "lib", "--id", os.fsdecode(b"caf\xe9"))["candidates"] == 2


def test_progress_shows_only_on_a_terminal(coverseek):
    assert coverseek("synth", "a", "--tracks", 10)[1] == ""
    ours, theirs = pty.openpty()
    coverseek("synth", "b", "--tracks", 10, stderr=theirs)
    assert b"generating tracks [" in os.read(ours, 1000)


def test_output_that_cannot_be_written_is_a_failure(coverseek, library):
    with open("/dev/full", "w") as full:
        assert "No space left" in coverseek("info", "lib", stdout=full, status=1)[1]


def test_numpy_opens_the_shards(coverseek, library):
    chroma = np.load("lib/shards/000001.chroma.npy", mmap_mode="r")
    first = np.load("in/0.npy")
    assert np.array_equal(chroma[:100], np.rint(first / first.max(1, keepdims=True) * 65535))
    assert np.load("lib/shards/000001.times.npy").shape == (len(chroma),)


def test_a_catalog_can_be_moved(coverseek, library):
    before = coverseek.lines("search", "lib", "--all")
    shutil.move("lib", "elsewhere")
    assert coverseek.lines("search", "elsewhere", "--all", "--threads", 1) == before


def test_demo_and_bench(coverseek):
    assert "say nothing about real music" in coverseek("demo")[0]
    assert not list(Path().iterdir())
    timings = coverseek.lines("bench", "--tracks", 250, "--device", "cpu")
    assert len({timing["stage"] for timing in timings}) == len(timings) > 8
    assert all(timing["seconds"] > 0 for timing in timings)
