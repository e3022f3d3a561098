from pathlib import Path

import h5py
import numpy as np
import pytest
from samples import assert_skipped, chroma_of, vectors

BEAT = 40  # frames


def performance(number, beats=90):
    """Its beat chroma, and the nodes of its file by feature."""
    chroma = np.random.default_rng(number).random((beats, 12))
    frames = chroma.repeat(BEAT, 0)
    return chroma / chroma.max(1, keepdims=True), {
        "hpcp": {"hpcp": np.roll(frames, 3, 1).astype(np.float32)},  # from A
        "cens": {"chroma_cens": frames**2},
        "crema": {"crema": (frames**3).T.astype(np.float32)},
        "madmom": {"madmom_features/onsets": np.arange(beats) * BEAT},
        "mfcc": {"mfcc_htk": np.zeros((13, 9))},
    }


def write(path, number, nodes, track_id=None):
    """As deepdish does."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        file.attrs["track_id"] = np.bytes_(track_id or f"P_{number}")
        for name, array in nodes.items():
            if array.size > 0:
                file.create_dataset(name, data=array, compression="gzip", shuffle=True)
            else:
                file[name] = array.shape
                file[name].attrs["zeroarray_dtype"] = np.bytes_(array.dtype.str)


def all_nodes(number):
    return {name: a for nodes in performance(number)[1].values() for name, a in nodes.items()}


def write_joined(number, work):
    write(path := f"in/W_{work}/P_{number}.h5", number, all_nodes(number))
    return dict.fromkeys(("hpcp", "cens", "crema"), path)


def write_trees(number, work):
    paths = {}
    for name, nodes in performance(number)[1].items():
        paths[name] = f"in/set_{name}/W_{work}_{name}/P_{number}_{name}.h5"
        write(paths[name], number, nodes)
    return paths


@pytest.mark.parametrize("layout", [write_joined, write_trees])
@pytest.mark.parametrize(("feature", "power"), [("hpcp", 1), ("cens", 2), ("crema", 3)])
def test_each_feature_in_each_layout(coverseek, layout, feature, power):
    paths = [layout(number, work=number // 2) for number in range(4)]
    chroma = chroma_of(coverseek, paths[0][feature], "--feature", feature)
    assert np.abs(chroma - performance(0)[0] ** power).max() < 0.03  # beats split a frame

    assert coverseek.json("add", "lib", "in", "--feature", feature)["added"] == 4
    assert coverseek.json("info", "lib")["front_ends"] == {f"da-tacos-{feature}": 4}
    assert coverseek.json("eval", "lib", "--cliques-from-folders", "--model", "ftm")["queries"] == 4
    Path("only.txt").write_text("P_1\nP_2\n")
    assert (
        coverseek.json("add", "two", "in", "--feature", feature, "--only", "only.txt")["added"] == 2
    )


@pytest.mark.parametrize("layout", [write_joined, write_trees])
def test_another_feature_replaces_the_chroma(coverseek, layout):
    layout(1, work=1)
    coverseek("add", "lib", "in")
    assert coverseek.json("add", "lib", "in")["unchanged"] == 1
    assert coverseek.json("add", "lib", "in", "--feature", "crema")["updated"] == 1
    assert coverseek.json("info", "lib")["front_ends"] == {"da-tacos-crema": 1}


def test_each_bad_file_is_skipped_with_its_reason(coverseek):
    good = all_nodes(0)
    beats = "madmom_features/onsets"
    cases = {
        "has no beats": {**good, beats: good[beats][:0]},
        "runs backwards": {**good, beats: good[beats][::-1]},
        "past the end": {**good, beats: good[beats] * 512},
        "holds nan": {**good, "hpcp": good["hpcp"] * np.nan},
        "holds -": {**good, "hpcp": -good["hpcp"]},
        "is silent": {**good, "hpcp": good["hpcp"] * 0},
        "× 11, not": {**good, "hpcp": good["hpcp"][:, :11]},
        "/hpcp is empty": {**good, "hpcp": good["hpcp"][:0]},
        "give --feature crema": {"crema": good["crema"], beats: good[beats]},
        "onsets is missing": {"hpcp": good["hpcp"]},
    }
    for number, nodes in enumerate(cases.values()):
        write(f"in/W_1/P_{number}.h5", number, nodes)
    report = coverseek.json("add", "lib", "in", status=3)
    assert_skipped(report, {f"P_{number}.h5": reason for number, reason in enumerate(cases)})


def test_files_of_one_name_in_different_folders_are_different_tracks(coverseek):
    named_by_acoss = {
        "in/hallelujah/live.h5": "live.",  # when it is told of "mp3", and not ".mp3"
        "in/hallelujah/original.h5": "original",
        "in/yesterday/live.h5": "live.",
        "in/yesterday/original.h5": "original",
    }
    own_ids = {"in/W_1/P_7.h5": "P_7", "in/W_1/renamed.h5": "P_8", "in/W_2/a.h5": "GBAYE6500521"}
    for number, (path, track_id) in enumerate((named_by_acoss | own_ids).items()):
        write(path, number, all_nodes(number), track_id)
    assert coverseek.json("add", "lib", "in")["added"] == 7
    assert coverseek.json("add", "lib", "in")["unchanged"] == 7
    paths = {str(Path(path).resolve()) for path in named_by_acoss}
    assert set(vectors(coverseek, "lib", "ftm")[0]) == paths | set(own_ids.values())
    Path("only.txt").write_text("yesterday/original\n")
    assert coverseek.json("add", "one", "in", "--only", "only.txt")["added"] == 1


def test_renamed_acoss_files_keep_their_tracks(coverseek):
    for number, work in enumerate(["hallelujah", "yesterday"]):
        write(f"in/{work}/original.h5", number, all_nodes(number), "original")
    coverseek("add", "lib", "in")
    np.save("mine.npy", np.float32([[1], [2]]))
    Path("ids.txt").write_text("hallelujah/original\nyesterday/original\n")
    coverseek("add", "lib", "--vectors", "mine.npy", "--ids", "ids.txt", "--name", "mine")
    for name in ("01.h5", "02.h5"):
        paths = [path.rename(path.with_name(name)) for path in sorted(Path("in").glob("*/*.h5"))]
        assert coverseek.json("add", "lib", "in", "--prune")["moved"] == 2
        ids, rows = vectors(coverseek, "lib", "mine")
        assert dict(zip(ids, rows[:, 0], strict=True)) == {
            str(paths[0].resolve()): 1,
            str(paths[1].resolve()): 2,
        }
