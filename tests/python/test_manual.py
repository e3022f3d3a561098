"""Runs the examples in the manual."""

import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from samples import msd_song, write_msd
from support import ROOT, blocks, examples, output_of, write_music

import coverseek


def write_stand_ins() -> None:
    """Small versions of the files that the commands name."""
    write_music()
    for wave, mp3 in [("original", "song"), ("cover", "cover"), ("concert", "concert")]:
        output_of("ffmpeg", "-nostdin", "-i", f"{wave}.wav", f"{mp3}.mp3")
    shutil.copytree("music", "covers80")
    rows = [f"{work},{work}/{version}\n" for work in range(4) for version in "ab"]
    Path("covers.csv").write_text("".join(["work_id,track_id\n", *rows]))

    ids = ["TRAAAZF12903CCCF6B", *(f"TRA{number:015}" for number in range(1, 20))]
    Path("MillionSong/A").mkdir(parents=True)
    for number, id in enumerate(ids):
        write_msd(f"MillionSong/A/{id}.h5", msd_song(number, 104, track_id=id))
    works = [f"%{first}\n{ids[first]}\n{ids[first + 1]}\n" for first in range(0, 20, 2)]
    Path("shs_dataset_train.txt").write_text("".join(works[:6]))
    Path("shs_dataset_test.txt").write_text("".join(works[6:]))
    Path("list_500queries.txt").write_text(f"{works[0]}{ids[2]}\n")


@pytest.fixture(autouse=True)
def program_on_path(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(coverseek.__file__).parent), prepend=os.pathsep)


def outline(output: str) -> list[str]:
    """The sentences and the tables' headers, without what depends on the tracks."""
    kept = re.findall(r"^(?:(?:title|model|method|against) .*|.* among .*|.*\.)$", output, re.M)
    return [" ".join(re.sub(r"[\d:,]+|e?s\b|\bartist\b", "", line).split()) for line in kept]


def test_every_recipe_runs_and_prints_what_its_page_shows():
    write_stand_ins()
    ids = [f"{work}/{version}" for work in range(4) for version in "ab"]
    vectors = np.random.default_rng(0).random((8, 5))
    np.save("embeddings.npy", vectors)
    np.save("distances.npy", np.linalg.norm(vectors[:, None] - vectors, axis=2))
    Path("ids.txt").write_text("\n".join(ids))

    outputs = []
    for language, text in blocks("docs/recipes.md"):
        if language == "text":
            shown = outline(text)
            assert shown
            assert [line for line in shown if line not in outline(outputs[-1])] == []
        else:
            command = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}[language]
            outputs.append(output_of(*command, text))

    _, search, group, duplicates, scan, *_ = outputs
    assert re.findall(r"music/\d", search)[:2] == ["music/1", "music/1"]
    assert "4 works hold 8 of the 8 tracks" in group
    assert len(duplicates.splitlines()) == 1 + 8
    assert re.findall(r"music/\d|\(unidentified\)", scan) == [
        "music/2",
        "(unidentified)",
        "music/0",
    ]
    assert all(Path(name).exists() for name in ("concert.html", "queries.csv", "scores.html"))


def test_the_manuals_links_and_the_files_of_its_tour_exist():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page}: {path}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert anchor in anchors, f"{page}: {path}#{anchor}"
    tour = (ROOT / "docs/architecture.md").read_text()
    for file in re.findall(r"`(\w+/[\w/]+\.(?:cpp|hpp|cu))`", tour):
        assert (ROOT / file).exists() or (ROOT / "src" / file).exists(), file


@pytest.mark.parametrize(
    ("pages", "product"),
    [
        (["README.md"], "report.html"),
        (["docs/commands.md", "docs/evaluation.md"], "ftm.txt"),
        (["docs/accuracy.md"], "kpl.safetensors"),
        (["docs/papers.md"], "msd/catalog.sqlite"),
        (["docs/cluster.md"], "msd/catalog.sqlite"),
    ],
)
def test_the_commands_run(pages, product, monkeypatch):
    write_stand_ins()
    monkeypatch.setenv("SLURM_ARRAY_TASK_ID", "0")
    for page in pages:
        for script in examples(page, "sh"):
            # The tools started this test, and the benchmarks need real data.
            if not script.startswith(("tools/", "python bench/")):
                output_of("bash", "-ec", script)
    assert Path(product).exists()


def test_the_python_examples_find_the_cover_without_loading_ffmpeg() -> None:
    write_music()
    check = "assert 'libavcodec' not in open('/proc/self/maps').read()"
    output = output_of(
        sys.executable, "-c", "\n".join([*examples("docs/python.md", "python"), check])
    )
    assert "/music/1/" in output.splitlines()[0]
    assert output.splitlines()[1].startswith("True")
    assert Path("match.svg").read_text().startswith("<svg")
    assert "ftm-lda" in Path("report.html").read_text()


def test_a_moved_installation_serves_its_program_and_one_that_links_it() -> None:
    write_music()
    build = Path(os.environ["COVERSEEK_BUILD"])
    output_of("cmake", "--install", build, "--prefix", "first")
    prefix = Path("first").rename("moved here").absolute()
    doctor = output_of(prefix / "bin/coverseek", "doctor")
    assert "FFmpeg" in doctor
    assert ("without the CUDA toolkit" in doctor) != (build / "libcoverseek_cuda.so").exists()

    (project,), (source,) = examples("docs/install.md", "cmake"), examples("docs/install.md", "cpp")
    Path("CMakeLists.txt").write_text(project)
    Path("main.cpp").write_text(source)
    output_of("cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", "build")
    found = output_of("build/covers", "library", "music", "cover.wav").splitlines()
    assert [Path(id).parent.name for id in found[:2]] == ["1", "1"]
