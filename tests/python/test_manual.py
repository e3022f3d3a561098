"""Runs the examples in the manual."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from samples import msd_song, write_msd
from support import examples, output_of, write_music

import coverseek


def write_stand_ins() -> None:
    """Small versions of the files that the commands name."""
    write_music()
    for wave, mp3 in [("original", "song"), ("cover", "cover"), ("concert", "concert")]:
        output_of("ffmpeg", "-nostdin", "-i", f"{wave}.wav", f"{mp3}.mp3")
    shutil.copytree("music", "covers80")
    Path("odd.txt").write_text("1/a\n1/b\n3/a\n3/b\n")
    rows = [f"{work},{work}/{version}\n" for work in range(4) for version in "ab"]
    Path("covers80.csv").write_text("".join(["work_id,track_id\n", *rows]))

    ids = ["TRAAAZF12903CCCF6B", *(f"TRA{number:015}" for number in range(1, 20))]
    Path("MillionSong/A").mkdir(parents=True)
    for number, id in enumerate(ids):
        write_msd(f"MillionSong/A/{id}.h5", msd_song(number, 104, track_id=id))
    works = [f"%{first}\n{ids[first]}\n{ids[first + 1]}\n" for first in range(0, 20, 2)]
    Path("shs_dataset_train.txt").write_text("".join(works[:6]))
    Path("shs_dataset_test.txt").write_text("".join(works[6:]))
    Path("list_500queries.txt").write_text(f"{works[0]}{ids[2]}\n")


@pytest.mark.parametrize(
    ("pages", "product"),
    [
        (["README.md"], "report.html"),
        (["docs/commands.md", "docs/evaluation.md"], "both/catalog.sqlite"),
        (["docs/papers.md"], "msd/catalog.sqlite"),
        (["docs/cluster.md"], "msd/catalog.sqlite"),
    ],
)
def test_the_commands_run(pages, product, monkeypatch):
    write_stand_ins()
    monkeypatch.setenv("PATH", str(Path(coverseek.__file__).parent), prepend=os.pathsep)
    monkeypatch.setenv("SLURM_ARRAY_TASK_ID", "0")
    for page in pages:
        for script in examples(page, "sh"):
            if not script.startswith("tools/"):  # which is how this test was started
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
