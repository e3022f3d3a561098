"""The network: its vectors, its files, and its accuracy on real chroma."""

from pathlib import Path

import numpy as np
import pytest
from network_reference import BUILT_IN, network_error, read_weights, write_weights
from samples import chroma_files, vectors


@pytest.fixture
def real_catalog(coverseek, real_data):
    coverseek("add", "lib", real_data / "covers80-even/chroma")
    return real_data / "covers80-even/cliques.csv"


def test_vectors_of_real_tracks_equal_the_definition(coverseek, real_catalog):
    ids, ours = vectors(coverseek, "lib", "seek")
    assert max(map(network_error, ids[::4], ours[::4])) < 1e-2


def test_accuracy_on_real_chroma(coverseek, real_catalog):
    for depth, least in {0: 0.72, 8: 0.81, "all": 0.80}.items():
        assert (
            coverseek.json("eval", "lib", "--cliques", real_catalog, "--rerank", depth)["map"]
            >= least
        )


def test_a_bare_network_is_a_model(coverseek):
    chroma_files("in", 3, beats=50)
    coverseek("add", "lib", "in")
    assert coverseek.json("embed", "lib", "--model", BUILT_IN)["cached"] == 3

    weights = read_weights()
    weights["layer3.bias"] += 0.125
    write_weights("other", weights)
    ids, ours = vectors(coverseek, "lib", "other")
    assert (
        network_error(ids[0], ours[0], read_weights("other"))
        < 1e-2
        < network_error(ids[0], ours[0])
    )
    assert coverseek.json("search", "lib", "--id", ids[0], "--model", "other")["rerank"] == 2
    shards = len(list(Path("lib/shards").iterdir()))
    coverseek("remove", "lib", "--model", "other")
    assert len(list(Path("lib/shards").iterdir())) == shards - 4


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("layer1.matrix", lambda x: x[:, :2], "1, 3 or 4 taps"),
        ("layer1.matrix", lambda x: x[:, :, :48], "layer1.matrix is not F16 of shape (128, 4, 64)"),
        ("head.matrix", lambda x: x[:16], "head.matrix is not F16 of shape (32, 640)"),
        ("head.bias", lambda x: x + np.inf, "head.bias is not finite"),
    ],
)
def test_a_wrong_network_is_refused(coverseek, name, change, cause):
    weights = read_weights()
    write_weights("wrong", {**weights, name: change(weights[name])})
    assert cause in coverseek.error("info", "wrong")


def test_embed_says_that_it_prepared_alignment(coverseek):
    chroma_files("in", 3, beats=50)
    coverseek("add", "lib", "in")
    coverseek("remove", "lib", "--model", "harmonies")
    assert "prepared 3 for alignment" in coverseek("embed", "lib")[0]
    assert coverseek.json("embed", "lib")["prepared"] == 0
