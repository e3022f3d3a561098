"""Songs, and the examples in the manual."""

import json
import re
import subprocess
import sys
import wave
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

RATE = 8000
ROOT = Path(__file__).parents[2]


def chroma(seed: int, beats: int = 120) -> NDArray[np.float64]:
    return np.random.default_rng(seed).random((beats, 12)) ** 3


def song(seed: int, key: int = 0, beat_seconds: float = 0.5) -> NDArray[np.int16]:
    """A hundred beats of plucked chords."""
    roots = np.random.default_rng(seed).integers(12, size=50).repeat(2)
    hertz = 220 * 2 ** ((roots[:, None, None] + key + np.array([[0], [4], [7]])) / 12)
    seconds = np.arange(round(beat_seconds * RATE)) / RATE
    beats = np.sin(2 * np.pi * hertz * seconds).sum(axis=1) * np.exp(-6 * seconds)
    return np.asarray(8000 * beats.ravel(), np.int16)


def write_wave(path: str, samples: NDArray[np.int16]) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with wave.open(path, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples.tobytes())


def write_music() -> None:
    """What the manual's examples expect. The cover is of the song in music/1."""
    for seed in range(4):
        write_wave(f"music/{seed}/a.wav", song(seed))
        write_wave(f"music/{seed}/b.wav", song(seed, 5, 0.55))
    write_wave("original.wav", song(1))
    write_wave("cover.wav", song(1, 3, 0.45))
    write_wave("concert.wav", np.concatenate([song(seed, 2, 0.45) for seed in (2, 9, 0)]))


def blocks(page: str) -> list[tuple[str, str]]:
    """The language and the text of each block of code."""
    return re.findall(r"```(\w*)\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def examples(page: str, language: str) -> list[str]:
    return [text for kind, text in blocks(page) if kind == language]


def output_of(*command: object) -> str:
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def program(*arguments: object) -> list[Any]:
    """The JSON lines of the package's own `coverseek` command."""
    output = output_of(sys.executable, "-m", "coverseek", *arguments, "--json")
    return [json.loads(line) for line in output.splitlines()]
