"""tools/network/. The tests that need PyTorch are skipped without it."""

import subprocess
import sys
from pathlib import Path

import lakh
import network_reference
import numpy as np
import pytest
from conftest import PROGRAM
from midi_files import midi_file, random_band

STEMS_PROGRAM = Path(PROGRAM).with_name("coverseek-midi-stems")


def write_songs(folder, *names, beats=96):
    for seed, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(midi_file(*random_band(seed, beats)))


def test_paths_say_which_files_are_one_song(tmp_path):
    write_songs(tmp_path, "The Band/Me & You.mid", "Band/Me and you!.12.MID", "Zoë/The Café.mid")
    assert [(one.song, one.title) for one in lakh.found_in(tmp_path)] == [
        ("band/meandyou", "meandyou"),
        ("band/meandyou", "meandyou"),
        ("zoe/cafe", "cafe"),
    ]


def test_a_list_chooses_and_labels_the_files(tmp_path):
    write_songs(tmp_path, "a/b.mid", "a/c.mid")
    listing = tmp_path / "list.csv"
    listing.write_text("\ufeffpath,clique,title_key\r\nclean_midi/a/c.mid,x/y,y\r\n", "utf-8")
    assert lakh.listed_in(listing, tmp_path) == [lakh.Arrangement(tmp_path / "a/c.mid", "x/y", "y")]
    with pytest.raises(SystemExit, match="is not a file"):
        lakh.listed_in(listing, tmp_path / "a")


def test_usable_files_become_three_stems(tmp_path):
    write_songs(tmp_path, "a/good.mid")
    write_songs(tmp_path, "a/short.mid", beats=32)
    (tmp_path / "a/broken.mid").write_text("Not found")
    ((arrangement, stems),) = lakh.read(lakh.found_in(tmp_path), STEMS_PROGRAM, 2).items()
    assert arrangement.title == "good"
    assert stems.shape == (97, 3, 12)
    assert np.count_nonzero(stems[0], axis=1).tolist() == [1, 1, 3]  # bass, a tune and a triad
    assert stems.max((0, 2)).tolist() == [lakh.LEVELS] * 3


def test_the_saved_network_computes_what_the_trained_one_does():
    torch = pytest.importorskip("torch")
    from network import Network

    torch.manual_seed(0)
    network, chroma, whole = Network(), torch.rand(4, 64, 12) ** 3, torch.ones(4)
    for _ in range(20):  # so that the normalisations have something to fold in
        network(chroma, whole)
    weights = {name: tensor.float().numpy() for name, tensor in network.eval().folded().items()}
    active = network_reference.activations(chroma[0].numpy(), weights)
    expected = network(chroma, whole)[0].detach().numpy()
    assert np.allclose(network_reference.vector(active, weights), expected, atol=2e-3)


def test_training_follows_its_seed_and_replaces_only_a_network(tmp_path):
    pytest.importorskip("torch")
    write_songs(tmp_path, "a/b.mid", "a/c.mid", "a/Yesterday.mid")

    def train(model):
        script = Path(lakh.__file__).with_name("train.py")
        options = ["--steps=2", "--songs=2", f"--stems-program={STEMS_PROGRAM}"]
        line = [sys.executable, "-B", script, tmp_path, model, *options]
        return subprocess.run(
            line, capture_output=True, text=True, env={"CUDA_VISIBLE_DEVICES": ""}
        )

    model = tmp_path / "network.safetensors"
    assert "2 of 2 songs are for training and 1 are held out" in train(model).stdout
    first = model.read_bytes()
    assert train(model).returncode == 0
    assert model.read_bytes() == first
    assert "is not a network" in train(tmp_path / "a/b.mid").stderr
    assert (tmp_path / "a/b.mid").read_bytes().startswith(b"MThd")
