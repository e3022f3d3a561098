"""Input files as their producers write them, and readers for what coverseek writes."""

import json
from pathlib import Path

import h5py
import numpy as np

ARRAYS = ("beats_start", "segments_start", "segments_loudness_start", "segments_pitches")
TAGS = ("artist_name", "release", "title")


def chroma_files(folder, count, beats=100, seed=0):
    """Random beat chroma in 0.npy, 1.npy and so on."""
    random = np.random.default_rng(seed)
    Path(folder).mkdir(parents=True, exist_ok=True)
    tracks = [random.random((beats + i % 9, 12)) ** 3 for i in range(count)]
    for i, chroma in enumerate(tracks):
        np.save(f"{folder}/{i}.npy", chroma)
    return tracks


def msd_song(number, beats=90, **changes):
    random = np.random.default_rng(number)
    segments = 2 * beats + 30
    return {
        "track_id": f"TR{number:016}",
        "title": f"Song {number}",
        "artist_name": "Björk",
        "release": "Début",
        "beats_start": np.cumsum(random.uniform(0.4, 0.6, beats)),
        "segments_start": np.cumsum(random.uniform(0.1, 0.4, segments)),
        "segments_loudness_start": random.uniform(-60, -5, segments),
        "segments_pitches": random.random((segments, 12)),
        **changes,
    }


def write_msd(path, *songs, without=(), packed=True):
    """One song, or an aggregate file of several."""
    options = {"compression": "gzip", "compression_opts": 1, "shuffle": True} if packed else {}
    analysis = np.zeros(len(songs), [(f"idx_{n}", "<i4") for n in ARRAYS] + [("track_id", "S32")])
    metadata = np.zeros(len(songs), [(name, "S1024") for name in TAGS])
    for table, field in ((analysis, "track_id"), *((metadata, name) for name in TAGS)):
        table[field] = [song[field].encode() for song in songs]
    with h5py.File(path, "w") as file:
        for name in set(ARRAYS) - set(without):
            analysis[f"idx_{name}"][1:] = np.cumsum([len(song[name]) for song in songs[:-1]])
            data = np.concatenate([song[name] for song in songs])
            rest = data.shape[1:]
            layout = {"chunks": (85, *rest), "maxshape": (None, *rest)} if packed else {}
            file.create_dataset(f"analysis/{name}", data=data, **layout, **options)
        file.create_dataset("analysis/songs", data=analysis, **options)
        file.create_dataset("metadata/songs", data=metadata, **options)


def read_model(path):
    """The float32 tensors of a safetensors file, as float64."""
    raw = Path(path).read_bytes()
    start = 8 + int.from_bytes(raw[:8], "little")
    return {
        name: np.frombuffer(raw[start:][slice(*entry["data_offsets"])], "<f4")
        .reshape(entry["shape"])
        .astype(float)
        for name, entry in json.loads(raw[8:start]).items()
        if entry.get("dtype") == "F32"
    }


def chroma_of(coverseek, path, *options):
    coverseek("chroma", path, "-o", "chroma.npy", *options)
    return np.load("chroma.npy")


def assert_skipped(report, reasons):
    """`add` skipped exactly these files, each with a reason that holds the given text."""
    skipped = {Path(entry["input"]).name: entry["reason"] for entry in report["skipped"]}
    assert skipped.keys() == reasons.keys(), skipped.keys() ^ reasons.keys()
    for name, reason in reasons.items():
        assert reason in skipped[name], (name, skipped[name])


def vectors(coverseek, catalog, model, *options):
    coverseek("embed", catalog, "--model", model, "-o", "vectors.npy", *options)
    return Path("vectors.ids.txt").read_text().splitlines(), np.load("vectors.npy").astype(float)
