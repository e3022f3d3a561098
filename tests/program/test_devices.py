"""Whole commands on the emulated CUDA back end, and on a stand-in GPU that fails."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import Program
from network_reference import network_error
from samples import msd_song, vectors, write_msd


def without_device(records):
    return [{key: value for key, value in record.items() if key != "device"} for record in records]


@pytest.mark.parametrize("source", ["generated MSD files", "real chroma"])
def test_the_emulated_gpu_gives_the_cpus_answers(coverseek, with_gpu, source, request):
    gpu = with_gpu("libemulated_gpu.so")
    Path("music").mkdir()
    if source == "real chroma":
        files = sorted(
            (request.getfixturevalue("real_data") / "covers80-even/chroma").glob("*_[01].npy")
        )
        names = [file.stem for file in files[:10]]
        for file in files[:10]:
            np.save(f"music/{file.name}", np.load(file)[:140])
    else:
        songs = [
            msd_song(number // 2, 90 + number, track_id=f"TR{number:016}") for number in range(10)
        ]
        names = [song["track_id"] for song in songs]
        for song in songs:
            write_msd(f"music/{song['track_id']}.h5", song)
    Path("covers.csv").write_text(
        "work_id,track_id\n" + "".join(f"{i // 2},{name}\n" for i, name in enumerate(names))
    )

    recipe = "klda,window=16,atoms=24,components=12,samples=400,knee=0.01,chain=lda:4+unit"
    for device in ("cpu", "cuda"):
        assert gpu.json("add", device, "music", "--device", device)["added"] == 10
        model = gpu.json(
            "train",
            device,
            "--method",
            recipe,
            "--cliques",
            "covers.csv",
            "-o",
            f"{device}.model",
            "--device",
            device,
        )
        assert model["device"] == device
    for model in ("seek", "ftm", "cuda.model"):
        ours, theirs = (
            vectors(gpu, device, model, "--device", device)[1] for device in ("cuda", "cpu")
        )
        assert np.linalg.norm(ours - theirs) <= 3e-3 * np.linalg.norm(theirs), model

    ids, ours = vectors(gpu, "cuda", "seek")
    if source == "real chroma":
        assert max(map(network_error, ids, ours)) < 1e-2

    # Given the same vectors, the answers have the same bits.
    search = ("search", "cuda", "--all", "-k", 5, "--rerank", 3)
    evaluate = ("eval", "cuda", "--cliques", "covers.csv", "--rerank", 2, "--model", "seek")
    streamed = ("search", "cuda", "--id", names[0], "--rerank", "all", "--gpu-memory", 1)
    for job in (search, streamed, (*evaluate, "--model", "ftm", "--model", "cuda.model")):
        answers = gpu.lines(*job, "--device", "cuda")
        assert {answer["device"] for answer in answers} == {"cuda"}
        assert without_device(answers) == without_device(coverseek.lines(*job))

    # A model depends on rounding, so the two devices' models only have to do as well.
    scores = coverseek.lines(
        "eval", "cpu", "--cliques", "covers.csv", "--model", "cpu.model", "--model", "cuda.model"
    )
    assert scores[1]["map"] == pytest.approx(scores[0]["map"], abs=0.1)


def test_the_emulated_gpu_gives_the_cpus_answers_among_segments(coverseek, with_gpu):
    gpu = with_gpu("libemulated_gpu.so")
    random = np.random.default_rng(0)
    np.save("mine.npy", random.integers(-1, 2, (60, 4)) * 1.0)
    ids = random.integers(24, size=60)
    np.savetxt("ids.txt", ids, "t%d")
    rows = "".join(f"{track // 3},t{track}\n" for track in set(ids))
    Path("covers.csv").write_text("work_id,track_id\n" + rows)
    coverseek("add", "lib", "--vectors", "mine.npy", "--ids", "ids.txt")
    models = [
        f"--model=mine,metric={metric},reduce={reduction}"
        for metric in ("euclidean", "cosine", "manhattan")
        for reduction in ("min", "meanmin", "mean")
    ]
    search = ("search", "lib", "--all", "-k", 3, models[1])
    for job in (search, ("eval", "lib", "--cliques", "covers.csv", *models)):
        answers = gpu.lines(*job, "--device", "cuda")
        assert {answer["device"] for answer in answers} == {"cuda"}
        assert without_device(answers) == without_device(coverseek.lines(*job))


# Each is just large enough for one thread to want the GPU.
JOBS = {
    "search": ("search", "lib", "--all", "--only", "covers.csv", "--rerank", 199, "-k", 3),
    "eval": ("eval", "lib", "--cliques", "covers.csv", "--rerank", 199),
    "embed": ("embed", "lib", "--model", "atoms", "-o", "vectors.npy"),
    "train": (
        "train",
        "lib",
        "--method",
        "sparse,samples=6000,atoms=1400,components=20",
        "-o",
        "model",
    ),
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Short tracks, which take far less time than the choice of a device supposes."""
    coverseek = Program(tmp_path_factory.mktemp("library"))
    random = np.random.default_rng(0)
    (coverseek.folder / "music").mkdir()
    for track in range(600):
        np.save(coverseek.folder / f"music/{track}.npy", random.random((85, 12)) ** 3)
    rows = "".join(f"{track // 2},{track}\n" for track in range(200))
    (coverseek.folder / "covers.csv").write_text(f"work_id,track_id\n{rows}")
    coverseek("add", "lib", "music")
    coverseek(
        "train", "lib", "--method", "sparse,samples=2000,atoms=1024,components=20", "-o", "atoms"
    )
    return coverseek.folder


@pytest.mark.parametrize("job", JOBS)
def test_a_gpu_that_fails_never_ends_a_default_job(coverseek, with_gpu, library, job, monkeypatch):
    gpu = with_gpu("libstand_in_gpu.so")
    for name in ("covers.csv", "atoms"):
        shutil.copy(library / name, name)

    def run(fault, *options, status=0):
        """Returns all that the job made but for its device's name, that name, and its notes."""
        shutil.rmtree("lib", ignore_errors=True)
        shutil.copytree(library / "lib", "lib")
        monkeypatch.setenv("COVERSEEK_STAND_IN", str(fault))
        output, notes = gpu(*JOBS[job], "--json", "--threads", 1, *options, status=status)
        files = [Path(name).read_bytes() for name in ("vectors.npy", "model") if name in JOBS[job]]
        device = re.findall(r'"device":"(\w+)"', output)[-1:]
        return [re.sub(r'"device":"\w+"', "", output), *files], device, notes

    def operations(notes):
        return int(re.search(r"operations: (\d+)", notes)[1])

    expected, device, notes = run("never")
    assert (device, "CPU does the work" in notes) == (["cuda"], False)
    checked, last = operations(gpu("doctor")[1]), operations(notes)
    assert last > checked + 2

    in_job = sorted({checked + 1, (checked + last) // 2, last})
    for fault in (1, checked // 2, "wrong", *in_job):
        made, device, notes = run(fault)
        assert (made == expected, device) == (True, ["cpu"]), fault
        cause = "disagrees with the CPU" if fault == "wrong" else "as the test asked"
        assert len(re.findall(f"note: .*{cause}.*; the CPU does the work", notes)) == 1, notes
    for fault in (1, checked // 2, in_job[1]):
        assert re.search("error: .*as the test asked", run(fault, "--device", "cuda", status=1)[2])
    coverseek("info", "lib", "--check")


def test_doctor_fails_on_a_gpu_that_does_not_work(with_gpu, monkeypatch):
    monkeypatch.setenv("COVERSEEK_STAND_IN", "wrong")
    assert with_gpu("libstand_in_gpu.so").json("doctor", status=1)["cuda"]["status"] == "failed"
