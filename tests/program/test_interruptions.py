"""A job that is killed, runs out of disk or meets another leaves the catalog whole, and running it
again gives what an undisturbed run gives."""

import os
import random
import resource
import shutil
import time
from pathlib import Path

import pytest
from samples import chroma_files, vectors

KILLS = int(os.environ.get("COVERSEEK_TEST_KILLS", "12"))
JOBS = {
    "add": ("add", "lib", "more"),
    "embed": ("embed", "lib", "--model", "ftm,hop=2"),
    "remove": ("remove", "lib", *(f"first/{i}" for i in range(0, 200, 2))),
    "merge": ("merge", "lib", "other"),
}


@pytest.fixture
def restore(coverseek):
    """Puts the catalog "lib" back as it was before the job."""
    chroma_files("first", 700, beats=80, seed=1)
    chroma_files("more", 500, beats=80, seed=2)
    for catalog, folder in (("start", "first"), ("other", "more")):
        coverseek("add", catalog, folder)
        coverseek("embed", catalog, "--model", "ftm")

    def run():
        shutil.rmtree("lib", ignore_errors=True)
        shutil.copytree("start", "lib")

    run()
    return run


def content(coverseek):
    info = coverseek.json("info", "lib", "--check")
    sets = [vectors(coverseek, "lib", model) for model in ("ftm", "ftm,hop=2")]
    return info["tracks"], info["vectors"], [(ids, rows.tobytes()) for ids, rows in sets]


def resume(coverseek, job):
    tracks = coverseek.json("info", "lib", "--check")["tracks"]
    if job != "remove" or tracks == 700:  # removing is all or nothing, and refuses unknown ids
        coverseek(*JOBS[job])


@pytest.mark.parametrize("job", JOBS)
def test_killed_at_random_moments(coverseek, restore, job):
    start = time.monotonic()
    coverseek(*JOBS[job])
    duration = time.monotonic() - start
    expected = content(coverseek)
    moments = random.Random(0)
    kills = 0
    while kills < KILLS:
        restore()
        process = coverseek.start(*JOBS[job])
        time.sleep(moments.uniform(0, duration))
        process.kill()
        process.communicate()
        if process.returncode == 0:
            duration *= 0.95
            continue
        kills += 1
        resume(coverseek, job)
        assert content(coverseek) == expected


@pytest.mark.parametrize("job", JOBS)
def test_out_of_room(coverseek, restore, job):
    coverseek(*JOBS[job])
    expected = content(coverseek)
    for limit in (1000, 40_000, 600_000)[: 2 if job == "remove" else 3]:
        restore()
        errors = coverseek(
            *JOBS[job],
            status=1,
            preexec_fn=lambda size=limit: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        )[1]
        assert "File too large" in errors
        resume(coverseek, job)
        assert content(coverseek) == expected


def test_writers_and_searches_at_once(coverseek, restore):
    for job in JOBS.values():
        coverseek(*job)
    tracks, _, rows = content(coverseek)
    for _ in range(3):
        restore()
        search = ("search", "lib", "--id", "first/1", "--model", "ftm")
        processes = [coverseek.start(*job) for job in (*JOBS.values(), search, search)]
        for process in processes:
            errors = process.communicate()[1]
            assert process.returncode == 0, errors
        assert content(coverseek)[::2] == (tracks, rows)


def test_two_writers_create_one_catalog(coverseek):
    for attempt in range(10):
        catalog = f"lib{attempt}"
        jobs = [coverseek.start("synth", catalog, "--tracks", 5, "--seed", s) for s in range(3)]
        assert [(job.communicate()[1], job.returncode)[1] for job in jobs] == [0, 0, 0]
        assert coverseek.json("info", catalog, "--check")["tracks"] == 15


def test_a_failed_write_keeps_the_old_model(coverseek):
    coverseek("synth", "lib", "--tracks", 30)
    coverseek("train", "lib", "--method", "ftm-pca,window=8", "-o", "model")
    old = Path("model").read_bytes()
    coverseek(
        *("train", "lib", "--method", "ftm-pca", "-o", "model"),
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)),
    )
    assert Path("model").read_bytes() == old
    assert sorted(os.listdir()) == ["lib", "model"]
