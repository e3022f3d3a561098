"""Made the files beside it, with version 0.1.0 of the program. They must never change."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np


def coverseek(*arguments):
    line = ["coverseek", *map(str, arguments), "--json"]
    output = subprocess.run(line, check=True, capture_output=True).stdout
    return [json.loads(record) for record in output.splitlines()]


random = np.random.default_rng(0)
music = Path("/tmp/music")
music.mkdir()
for name in "abc":
    np.save(music / f"{name}.npy", random.random((40, 12)) ** 3)
coverseek("synth", "catalog", "--tracks", 9, "--cliques-out", "covers.csv")
coverseek("add", "catalog", music)
coverseek("remove", "catalog", "c")

np.save(music / "vectors.npy", random.random((4, 3), np.float32))
(music / "ids.txt").write_text("a\nb\nsynth0-0000001\nwithout chroma\n")
coverseek(
    "add",
    "catalog",
    "--vectors",
    music / "vectors.npy",
    "--ids",
    music / "ids.txt",
    "--name",
    "mine",
)
shutil.rmtree(music)

recipes = {
    "klda.safetensors": "klda,window=4,atoms=8,components=6,samples=200,chain=lda:2+unit",
    "kpl.safetensors": "kpl,window=4,chain=compress+kmeans:5+pca:3+hubs,rerank=2",
}
for name, recipe in recipes.items():
    coverseek("train", "catalog", "--method", recipe, "--cliques", "covers.csv", "-o", name)

jobs = [
    ["search", "catalog", "--all", "-k", "3", "--model", model]
    for model in ["seek", "mine", *recipes]
]
jobs += [["eval", "catalog", "--cliques", "covers.csv", "--model", model] for model in recipes]
jobs += [["info", name] for name in ["catalog", *recipes]]
lines = [json.dumps({"job": job, "output": coverseek(*job)}) + "\n" for job in jobs]
Path("answers.jsonl").write_text("".join(lines))
