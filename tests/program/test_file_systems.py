"""Catalogs on a disk that is full, on a file server, and on a FUSE mount."""

import json
import os
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM

MOCK = {**os.environ, "LD_PRELOAD": str(Path(PROGRAM).with_name("libmock_file_system.so"))}


def test_a_search_that_cannot_store_its_vectors_keeps_them_in_memory(coverseek):
    coverseek("synth", "lib", "--tracks", 40)
    search = ("search", "lib", "--all", "--model", "ftm", "--json")
    output, notes = coverseek(
        *search, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))
    )
    assert "kept in memory only" in notes
    assert len(coverseek.json("info", "lib", "--check")["vectors"]) == 1
    assert output == coverseek(*search)[0]


def test_removing_vectors_frees_a_full_disk(coverseek):
    coverseek("synth", "lib", "--tracks", 60)
    coverseek("embed", "lib", "--model", "ftm")
    Path("disk").mkdir()
    mount = "mount -t tmpfs -o size=2m none disk"
    private = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    if subprocess.run([*private, mount], capture_output=True).returncode != 0:
        pytest.skip("this machine allows no private mounts")
    script = f"""{mount}; cp -r lib disk; cat /dev/zero > disk/filler || true
        "$0" search disk/lib --id synth0-0000001 --model ftm,window=40 > /dev/null
        "$0" remove disk/lib --model ftm > /dev/null; "$0" info disk/lib --check --json"""
    result = subprocess.run([*private, script, PROGRAM], capture_output=True, text=True)
    assert "No space left on device" in result.stderr
    assert [kept["model"] for kept in json.loads(result.stdout)["vectors"]] == ["seek"], (
        result.stderr
    )


def test_a_small_shard_that_another_machine_deletes_does_not_end_a_search(coverseek):
    """On NFS a deleted file's pages fault as those of a truncated one do."""
    coverseek("synth", "lib", "--tracks", 40)
    np.save("query.npy", np.random.default_rng(0).random((9000, 12)))
    search = ("search", "lib", "-", "--rerank", 0, "--json")
    with open("query.npy", "rb") as query:
        expected = coverseek(*search, stdin=query)[0]

    process = coverseek.start(*search, stdin=subprocess.PIPE, env=MOCK)
    # This is more than a pipe holds, and the program reads it only once it has opened the vectors.
    process.stdin.write(Path("query.npy").read_bytes())
    for shard in Path("lib/shards").glob("*.vectors.npy"):
        os.truncate(shard, 0)
    output, errors = process.communicate(timeout=60)
    assert json.loads(output)["matches"] == json.loads(expected)["matches"], errors


def test_files_are_read_where_shared_maps_are_refused(coverseek):
    coverseek("synth", "lib", "--tracks", 900)  # whose chroma is too large to be copied
    assert "checked and whole" in coverseek("info", "lib", "--check", env=MOCK)[0]
