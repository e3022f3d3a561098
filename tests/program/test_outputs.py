"""An output replaces its own kind of file, and no other."""

import io
import os
import shutil
import stat
import tempfile
from pathlib import Path

import numpy as np
import pytest
from conftest import Program
from samples import chroma_files

# Each is followed by the file to write.
COMMANDS = {
    "chroma": "chroma in/0.npy -o",
    "vectors": "embed lib --model ftm -o",
    "model": "train lib --method ftm-pca,window=8 -o",
    "cliques": "synth generated --tracks 9 --cliques-out",
    "report": "eval lib --model ftm --cliques covers.csv --report",
    "distances": "eval lib --model ftm --cliques covers.csv --distances-out",
    "per_query": "eval lib --model ftm --cliques covers.csv --per-query",
    "plot": "compare in/0.npy in/1.npy --plot",
}
each_kind = pytest.mark.parametrize("kind", COMMANDS)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A catalog, an output of each kind in ours/, and files that a user made in theirs/."""
    folder = tmp_path_factory.mktemp("prepared")
    coverseek = Program(folder)
    chroma_files(folder / "in", 12)
    (folder / "covers.csv").write_text("work_id,track_id\n1,0\n1,1\n")
    coverseek("add", "lib", "in")
    (folder / "ours").mkdir()
    for kind, command in COMMANDS.items():
        coverseek(*command.split(), f"ours/{kind}")
    theirs = folder / "theirs"
    theirs.mkdir()
    np.save(theirs / "track.npy", np.ones((90, 12), np.float32))
    np.save(theirs / "vectors.npy", np.ones((12, 451), np.float32))
    (theirs / "list.csv").write_text("work_id,track_id\n1,a\n1,b\n")
    (theirs / "edited.csv").write_text((folder / "ours/cliques").read_text() + "9,mine\n")
    (theirs / "page.html").write_text("<!doctype html>\n<html lang='en'>\n<title>Me</title>")
    (theirs / "logo.svg").write_text("<svg xmlns='http://www.w3.org/2000/svg'/>")
    (theirs / "network.safetensors").write_bytes(b"\2\0\0\0\0\0\0\0{}")
    return folder


@pytest.fixture
def write(coverseek, prepared, tmp_path):
    shutil.copytree(prepared, tmp_path, dirs_exist_ok=True)
    return lambda kind, path, **options: coverseek(*COMMANDS[kind].split(), path, **options)


def snapshot(*folders):
    return {p: p.read_bytes() for f in folders for p in Path(f).rglob("*") if p.is_file()}


@each_kind
def test_no_other_file_is_replaced_whatever_its_name(write, kind):
    before = snapshot("ours", "theirs")
    for path in set(before) - {Path("ours", kind)}:
        Path("link").unlink(missing_ok=True)
        Path("link").symlink_to(path)
        assert "cannot be the output" in write(kind, "link", status=2)[1], path
        write(kind, path, status=2)
    assert snapshot("ours", "theirs") == before


@each_kind
def test_its_own_file_is_replaced_and_keeps_its_permissions(write, kind):
    path = Path("ours", kind)
    path.chmod(0o660)
    if os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    before = path.stat()
    Path("link").symlink_to(path)
    write(kind, path)
    assert path.stat().st_ino != before.st_ino
    write(kind, "link")
    assert Path("link").is_symlink()
    after = path.stat()
    assert stat.S_IMODE(after.st_mode) == 0o660
    assert (after.st_uid, after.st_gid) == (before.st_uid, before.st_gid)


@each_kind
def test_an_empty_file_is_used_unless_it_is_protected(write, kind):
    Path("empty").touch()
    write(kind, "empty")
    assert Path("empty").stat().st_size > 0
    Path("locked").touch()
    for path in Path("empty"), Path("locked"):
        path.chmod(0o444)
        assert "is write-protected" in write(kind, path, status=2)[1]


def test_no_part_of_a_catalog_is_an_output(write):
    Path("link").symlink_to("lib/shards/000099.vectors.npy")
    Path("folder").symlink_to("lib/shards")
    before = snapshot("lib")
    for path in *before, "lib/catalog.sqlite-wal", "link", "folder/new.npy":
        assert "is part of a catalog" in write("vectors", path, status=2)[1], path
    assert snapshot("lib") == before


def test_a_users_list_beside_the_vectors_is_kept(write):
    for vectors in "new.npy", "ours/vectors":
        ids = Path(vectors).with_suffix(".ids.txt")
        ids.write_text("mine\nalso mine\n")
        assert f"{ids}: is not a list of ids" in write("vectors", vectors, status=2)[1]
        assert ids.read_text() == "mine\nalso mine\n"
    assert not Path("new.npy").exists()


def test_vectors_and_ids_follow_the_catalog(write, coverseek):
    coverseek("remove", "lib", "3")
    write("vectors", "ours/vectors")
    Path("ours/vectors").unlink()
    write("vectors", "ours/vectors")
    assert len(np.load("ours/vectors")) == len(Path("ours/vectors.ids.txt").read_text().split())
    assert len(np.load("ours/vectors")) == 11


def test_standard_output_may_be_a_pipe_or_any_file(write, coverseek):
    chroma = Path("ours/chroma").read_bytes()
    job = coverseek.start(*COMMANDS["chroma"].split(), "/dev/stdout")
    assert np.load(io.BytesIO(job.communicate()[0])).shape == (100, 12)
    with open("new", "wb") as file:
        write("chroma", "/dev/stdout", stdout=file)
    assert Path("new").read_bytes() == chroma
    Path("log").write_text("so far\n")
    with open("log", "ab") as file:
        write("chroma", "/dev/stdout", stdout=file)
    assert Path("log").read_bytes().startswith(b"so far\n" + chroma)
    with tempfile.TemporaryFile() as file:
        write("chroma", "/dev/stdout", stdout=file)
        file.seek(0)
        assert file.read().startswith(chroma)


def test_a_named_pipe_stays_a_pipe(write, coverseek):
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    write("cliques", "pipe")
    assert os.read(reader, 9999) == Path("ours/cliques").read_bytes()
    assert Path("pipe").is_fifo()
    os.close(reader)
