"""A catalog and models that a released version wrote still open, whole."""

import fcntl
import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, Program


@pytest.fixture(autouse=True)
def _released_files(tmp_path):
    shutil.copytree(Path(__file__).parent / "format-1", tmp_path, dirs_exist_ok=True)


def format_on_disk():
    with closing(sqlite3.connect("catalog/catalog.sqlite")) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def assert_same(ours, theirs):
    """Every key that was there is there. The last digits of a score depend on the processor."""
    if isinstance(theirs, dict):
        for key in theirs.keys() - {"format", "bytes"}:
            assert_same(ours[key], theirs[key])
    elif isinstance(theirs, list):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        assert ours == (pytest.approx(theirs, rel=1e-4) if isinstance(theirs, float) else theirs)


def distances(answer):
    return {match["id"]: match["distance"] for match in answer.get("matches", [])}


def assert_answers_as_released(coverseek):
    """The default model has changed since, and with it the hypotheses that any model aligns."""
    for line in Path("answers.jsonl").read_text().splitlines():
        job, released = json.loads(line).values()
        ours = coverseek.lines(*job)
        if job[-1] == "seek":
            assert [len(answer["matches"]) for answer in ours] == [3] * len(released)
        elif job[0] != "info" and job[-1] == "kpl.safetensors":  # which reranks
            assert [own["candidates"] for own in ours] == [own["candidates"] for own in released]
            for own, old in zip(ours, released, strict=True):
                assert distances(own) == pytest.approx(distances(old), rel=1e-4)
        elif job == ["info", "catalog"]:
            del ours[0]["vectors"][len(released[0]["vectors"]) :]
            assert_same(ours, released)
        else:
            assert_same(ours, released)
    assert coverseek.json("info", "catalog", "--check")["checked"]


def test_a_catalog_is_migrated_with_all_its_data(coverseek):
    shards = {path.name: path.read_bytes() for path in Path("catalog/shards").iterdir()}
    assert format_on_disk() == 1
    assert_answers_as_released(coverseek)
    assert format_on_disk() == coverseek.json("info", "catalog")["format"] > 1
    migrated = {path.name: path.read_bytes() for path in Path("catalog/shards").iterdir()}
    assert shards.items() < migrated.items()
    assert_answers_as_released(coverseek)  # which finds the new data there
    assert {path.name for path in Path("catalog/shards").iterdir()} == migrated.keys()

    np.save("new.npy", np.random.default_rng(0).random((40, 12)))
    assert coverseek.json("add", "catalog", "new.npy")["tracks"] == 13
    assert coverseek.json("embed", "catalog", "--model", "klda.safetensors")["embedded"] == 1
    coverseek("info", "catalog", "--check")


def test_a_read_only_catalog_is_searched_as_it_is(coverseek, tmp_path):
    for path in [Path("catalog"), *Path("catalog").rglob("*")]:
        path.chmod(0o555)
    if os.geteuid() == 0:  # whom permissions bind only without these capabilities
        Path("bound").write_text(
            f'#!/bin/sh\nexec setpriv --bounding-set=-dac_override "{PROGRAM}" "$@"\n'
        )
        Path("bound").chmod(0o755)
        coverseek = Program(tmp_path, tmp_path / "bound")
    assert_answers_as_released(coverseek)
    assert coverseek.json("search", "catalog", "--id", "a", "--model", "ftm,window=8")["matches"]
    assert "cannot be changed" in coverseek.error("remove", "catalog", "a")
    assert coverseek.json("merge", "copy", "catalog")["tracks"] == 12
    assert format_on_disk() == 1


def test_a_catalog_is_not_migrated_under_its_writer(coverseek):
    with open("catalog/writer.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert_answers_as_released(coverseek)
        removal = coverseek.start("remove", "catalog", "a")
        assert b"waiting" in removal.stderr.readline()
        assert format_on_disk() == 1
    assert b"Removed 1 track" in removal.communicate(timeout=60)[0]
    assert coverseek.json("info", "catalog", "--check")["tracks"] == 11


def test_a_migration_that_fails_changes_nothing(coverseek):
    with closing(sqlite3.connect("catalog/catalog.sqlite")) as database:
        database.execute("ALTER TABLE shards ADD COLUMN side_rows")  # which a late step then cannot
    before = Path("catalog/catalog.sqlite").read_bytes()
    assert "side_rows" in coverseek.error("info", "catalog")
    assert Path("catalog/catalog.sqlite").read_bytes() == before


def test_a_reader_of_a_private_copy_follows_the_writer(coverseek):
    os.mkfifo("list")
    with open("catalog/writer.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        search = coverseek.start("search", "catalog", "--id", "a", "--only", "list", "--json")
        with open("list", "w") as names:  # which opens once the search has opened the catalog
            fcntl.flock(lock, fcntl.LOCK_UN)
            assert format_on_disk() == 1
            shards = set(Path("catalog/shards").iterdir())
            coverseek("synth", "catalog", "--tracks", 30, "--seed", 9)
            assert shards - set(Path("catalog/shards").iterdir())
            names.write("a\nb\n")
    assert len(json.loads(search.communicate(timeout=60)[0])["matches"]) == 1


def test_info_tells_the_default_models_apart(coverseek):
    first = coverseek.json("embed", "catalog")
    assert first["embedded"] == first["prepared"] == 11  # the twelfth has no chroma
    lines = [line for line in coverseek("info", "catalog")[0].splitlines() if "seek (" in line]
    assert ["an earlier default" in line for line in lines] == [True, False]
