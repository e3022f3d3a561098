"""Audio files to test with."""

import shutil
import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM

needs_audio = pytest.mark.skipif(
    not Path(PROGRAM).with_name("coverseek-audio-reader").exists() or not shutil.which("ffmpeg"),
    reason="needs a build with audio, and the ffmpeg command",
)

RATE = 16_000


def song(beats=24, tempo=120, semitones=0, seed=0, rate=RATE):
    """A struck chord on every beat. Returns the samples, and the pitch classes of each beat."""
    random = np.random.default_rng(seed)
    time = np.arange(round(rate * 60 / tempo)) / rate
    notes = random.integers(0, 12, beats)[:, None] + [0, 4, 7]  # above middle C
    hertz = 261.626 * 2 ** ((notes + semitones) / 12)
    chords = np.sin(2 * np.pi * hertz[..., None] * time).sum(1) * np.exp(-4 * time)
    drum = random.normal(size=len(time)) * np.exp(-80 * time)
    return 0.15 * (chords + drum).ravel(), np.eye(12)[notes % 12].sum(1)


def write_wav(path, samples, rate=RATE):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype("<i2").tobytes())


def ffmpeg(arguments, *more, **options):
    subprocess.run(["ffmpeg", "-v", "error", *arguments.split(), *more], check=True, **options)


def assert_hears(chroma, chords):
    """Each beat has its chord, but for one that is gained or lost at either end."""
    assert abs(len(chroma) - len(chords)) <= 2
    heard = chroma >= np.sort(chroma)[:, -3:-2]
    inner = chords[2:-3]
    assert max((heard[i : i + len(inner)] == inner).all(1).mean() for i in (1, 2, 3)) > 0.95
