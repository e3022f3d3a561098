"""Lists as people type and save them. tests/input/lists_test.cpp has the details."""

from pathlib import Path

import numpy as np
import pytest
from samples import chroma_files

NAMES = ["#9 Dream", "%100", "Björk"]


@pytest.fixture
def library(coverseek):
    chroma_files("in", 9)
    for i, name in enumerate(NAMES):
        Path(f"in/{i}.npy").rename(f"in/{name}.npy")
    coverseek("add", "lib", "in")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_name_of_a_plain_list_counts(coverseek, library, encoding):
    Path("names.txt").write_text("\r\n".join(NAMES), encoding)
    assert coverseek.json("embed", "lib", "--model", "ftm", "--only", "names.txt")["embedded"] == 3
    train = ("train", "lib", "--method", "ftm-pca", "--exclude", "names.txt", "-o", "model")
    assert coverseek.json(*train)["tracks"] == 6


def test_a_windows_list_is_refused_with_its_line(coverseek, library):
    Path("names.txt").write_text("\r\n".join(NAMES), "cp1252")
    np.save("v.npy", np.eye(3))
    for command in (
        "embed lib --only",
        "eval lib --cliques",
        "eval lib --triplets",
        "add lib --vectors v.npy --ids",
    ):
        error = coverseek.error(*command.split(), "names.txt")
        assert "names.txt: line 3 is not UTF-8 text; save it as UTF-8" in error


@pytest.mark.parametrize("header", ["clique,version\n", "song_id,path\n", ""])
def test_a_typed_list_scores_as_a_tidy_one(coverseek, library, header):
    Path("tidy.csv").write_text("work_id,track_id\n1,#9 Dream\n1,%100\n2,3\n2,4\n")
    Path("typed.csv").write_text(header + "Yesterday,#9 Dream\nyesterday,%100\nHelp,3\nHelp,4\n")
    evaluate = ("eval", "lib", "--model", "ftm", "--cliques")
    tidy, typed = (coverseek.json(*evaluate, name) for name in ("tidy.csv", "typed.csv"))
    assert (typed["queries"], typed["map"]) == (4, tidy["map"])
    note = "typed.csv: 'Yesterday' and 'yesterday' are taken for one work"
    assert note in coverseek(*evaluate, "typed.csv")[1]


@pytest.mark.parametrize(("part", "tracks"), [("train", 12960), ("test", 5236)])
def test_the_secondhandsongs_lists_need_no_note(coverseek, real_data, part, tracks):
    path = real_data / "shs" / f"shs_dataset_{part}.txt"
    np.save("v.npy", np.ones((tracks, 1)))
    assert coverseek("add", "lib", "--vectors", "v.npy", "--ids", path)[1] == ""
    output, notes = coverseek("eval", "lib", "--cliques", path, "--json")
    assert f'"queries":{tracks}' in output.replace(" ", "")
    assert path.name not in notes
