import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from midi_files import midi_file, random_band, riff
from samples import chroma_files, chroma_of, msd_song, write_msd
from sounds import ffmpeg, needs_audio, song, write_wav


def cat(name):
    return subprocess.Popen(["cat", name], stdout=subprocess.PIPE)


@pytest.mark.parametrize(
    "name",
    [
        "0.npy",
        "a.h5",
        "a.mid",
        "a.rmi",
        *(pytest.param(f"a.{k}", marks=needs_audio) for k in ("mp3", "m4a", "ogg")),
    ],
)
def test_every_kind_of_pipe_gives_what_the_file_does(coverseek, name, monkeypatch):
    chroma_files(".", 1)
    write_msd("a.h5", msd_song(1))
    Path("a.mid").write_bytes(midi_file(*random_band(0)))
    Path("a.rmi").write_bytes(riff(midi_file(*random_band(0))))
    if not Path(name).exists():
        write_wav("song.wav", song()[0])
        ffmpeg(f"-i song.wav {name}")
    expected = chroma_of(coverseek, name)
    Path("temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("temporary").absolute()))

    def check(path, **options):
        coverseek("chroma", path, "-o", "piped.npy", **options)
        assert np.array_equal(np.load("piped.npy"), expected)
        assert os.listdir("temporary") == []

    for path in ("-", "/dev/stdin"):
        with cat(name) as writer:
            check(path, stdin=writer.stdout)
        with open(name, "rb") as file:
            check(path, stdin=file)
    with cat(name) as writer:  # as the shell does for <(cat name)
        number = writer.stdout.fileno()
        check(f"/dev/fd/{number}", pass_fds=[number])
    os.mkfifo("fifo")
    with subprocess.Popen(["cp", name, "fifo"]):
        check("fifo")


def test_search_and_compare_take_a_pipe(coverseek):
    chroma_files("in", 3)
    coverseek("add", "lib", "in")
    with cat("in/1.npy") as writer:
        output = coverseek("search", "lib", "-", "--model", "ftm", "-k", 1, stdin=writer.stdout)[0]
    assert "/dev/stdin" in output
    assert "1.npy" in output
    with cat("in/1.npy") as writer:
        output = coverseek("compare", "-", "in/1.npy", "--json", stdin=writer.stdout)[0]
    assert output == coverseek("compare", "in/1.npy", "in/1.npy", "--json")[0]


def test_a_pipe_that_cannot_be_read(coverseek):
    nothing = {"stdin": subprocess.DEVNULL}
    assert "is empty" in coverseek("chroma", "-", "-o", "x.npy", status=1, **nothing)[1]
    assert "only once" in coverseek("compare", "-", "/dev/stdin", status=2, **nothing)[1]


def test_a_pipe_is_not_added(coverseek):
    chroma_files("in", 1)
    with cat("in/0.npy") as writer:
        output, notes = coverseek("add", "lib", "-", "in", status=3, stdin=writer.stdout)
    assert "is a pipe" in notes
    assert "The catalog has 1 track." in output
