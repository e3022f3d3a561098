"""Threads, progress and Ctrl-C."""

import fcntl
import os
import signal
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import coverseek
from coverseek import Catalog, Runtime, Searcher, Track

TRACKS = 20_000  # several batches


@pytest.fixture
def catalog() -> Catalog:
    return Catalog("lib", create=True)


def test_ctrl_c_stops_a_job_while_other_threads_run(catalog: Catalog) -> None:
    def interrupt() -> None:
        while len(catalog) == 0:
            threading.Event().wait(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        catalog.synthesize(TRACKS)
    assert 0 < len(catalog) < TRACKS
    catalog.check()


def test_one_long_alignment_can_be_interrupted() -> None:
    chroma = np.random.default_rng(0).random((50_000, 12)) ** 3
    calls: list[int] = []

    def stop_at_the_third_call(stage: str, done: int, total: int) -> None:
        calls.append(done)
        if len(calls) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        coverseek.compare(
            chroma, chroma, runtime=Runtime(threads=1, progress=stop_at_the_third_call)
        )
    assert calls == [0, 0, 0]


def test_a_searcher_follows_its_catalog(catalog: Catalog) -> None:
    catalog.synthesize(3)
    searcher = Searcher(catalog)
    first, second, third = catalog.ids()
    assert sorted(searcher.search_ids(first)[0].ids) == [second, third]
    catalog.add_tracks([Track(catalog.track(second).chroma, id="new", front_end="synth", isrc="X")])
    catalog.remove([second, third])
    assert [(match.id, match.isrc) for match in searcher.search_ids(first)[0].matches] == [
        ("new", "X")
    ]


def test_ctrl_c_ends_the_wait_for_another_writer(catalog: Catalog) -> None:
    catalog.synthesize(2)
    (path,) = Path("lib").glob("*lock")
    waiter = threading.get_ident()

    def interrupt_soon(*_: object, **__: object) -> None:
        threading.Timer(0.3, signal.pthread_kill, [waiter, signal.SIGINT]).start()

    with path.open() as lock, warnings.catch_warnings():
        fcntl.flock(lock, fcntl.LOCK_EX)
        warnings.simplefilter("always")
        warnings.showwarning = interrupt_soon
        with pytest.raises(KeyboardInterrupt):
            catalog.synthesize(4)


def test_progress_is_reported_and_may_stop_the_job(catalog: Catalog) -> None:
    calls: list[tuple[str, int, int]] = []
    catalog.synthesize(9, runtime=Runtime(progress=lambda *call: calls.append(call)))
    assert calls[0][1:] == (0, 9)
    assert calls[-1][1:] == (9, 9)
    with pytest.raises(ZeroDivisionError):
        catalog.embed("ftm", runtime=Runtime(progress=lambda _, done, total: total / done))
    assert catalog.embed("ftm").cached == 0


def test_a_job_inside_another_on_its_runtime_is_refused(catalog: Catalog) -> None:
    runtime: Runtime = Runtime(progress=lambda *_: catalog.check(runtime=runtime))
    with pytest.raises(coverseek.UsageError, match="on its own runtime"):
        catalog.synthesize(4, runtime=runtime)
    assert runtime.device == "cpu"


def test_threads_share_a_catalog_a_runtime_and_a_searcher(catalog: Catalog) -> None:
    catalog.synthesize(40)
    runtime = Runtime()
    shared = Searcher(catalog, rerank=4, runtime=runtime)

    def search(name: str) -> list[list[str]]:
        own = Searcher(catalog, rerank=4, runtime=runtime)
        return [shared.search_ids([name])[0].ids, own.search(catalog.track(name)).ids]

    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(search, catalog.ids()))
    assert found == [[answer.ids] * 2 for answer in shared.search_all()]
