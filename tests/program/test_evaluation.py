"""Matrices, protocols and their outputs, against a float64 brute force."""

import csv
import html
import json
import os
from pathlib import Path

import numpy as np
import pytest
from samples import chroma_files

IDS = [f"t{number:02}" for number in range(40)]
WORKS = {name: number % 7 for number, name in enumerate(IDS[:30])}  # the last ten are distractors
PROTOCOLS = {
    "all against all": (None, None),
    "some queries": (IDS[30:3:-2], None),
    "some references": (None, IDS[:9:-1]),
    "apart": (IDS[:11], IDS[:10:-1]),
    "overlapping": (IDS[20::-1], IDS[8:]),
}
each_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)


def save_list(path, names):
    Path(path).write_text("".join(f"{name}\n" for name in names))
    return path


def save_works(works=WORKS):
    save_list("works.csv", ["work_id,track_id", *(f"{w},{name}" for name, w in works.items())])
    return "--cliques", "works.csv"


def options_of(queries, references):
    lists = {"--queries": queries, "--references": references}
    return [
        word
        for flag, names in lists.items()
        if names
        for word in (flag, save_list(f"{flag[2:]}.txt", names))
    ]


def brute_force(matrix, queries=None, references=None, ids=IDS, works=WORKS):
    """Each query's cover ranks and the length of its ranking. Covers come last among ties."""
    found = {}
    for query in set(queries or ids) & set(works):
        others = [name for name in references or ids if name != query]
        distances = matrix[ids.index(query), [ids.index(name) for name in others]]
        is_cover = np.array([works.get(name) == works[query] for name in others])
        ranks = 1 + np.flatnonzero(is_cover[np.lexsort((is_cover, distances))])
        if len(ranks):
            found[query] = ranks.tolist(), len(others)
    return found


def scored(coverseek, *arguments):
    """The record of one model, and each query's ranks."""
    record = coverseek.json("eval", *arguments, "--per-query", "each.csv")
    with Path("each.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert np.mean([float(row["average_precision"]) for row in rows]) == pytest.approx(
        record["map"]
    )
    return record, {Path(row["query"]).stem: list(map(int, row["ranks"].split())) for row in rows}


def assert_scores(result, expected):
    record, ranks = result
    assert ranks == {query: own for query, (own, _) in expected.items()}
    measures = []
    for own, length in expected.values():
        is_cover = np.isin(np.arange(1, length + 1), own)
        precision = np.cumsum(is_cover) / np.arange(1, length + 1)
        rivals_passed = np.cumsum(~is_cover) / np.sum(~is_cover)
        nar, recall = 100 * rivals_passed[is_cover].mean(), is_cover[:10].sum() / len(own)
        measures.append([precision[is_cover].mean(), own[0], 1 / own[0], nar, recall])
    keys = "map", "mean_first_rank", "mrr", "normalized_average_rank"
    ours = [*(record[key] for key in keys), record["recall_at"]["10"]]
    assert ours == pytest.approx(np.mean(measures, axis=0), rel=1e-12)


def tied_matrix(seed=0):
    """Not symmetric, with many ties, and with covers a little nearer than the rest."""
    works = np.array([WORKS.get(name, -1 - number) for number, name in enumerate(IDS)])
    noise = np.random.default_rng(seed).integers(0, 9, (len(IDS), len(IDS)))
    return noise + 4.0 * (works[:, None] != works)


def read_mirex(path):
    """The queries, the references and the values, by MIREX's description of the format."""
    _, *lines = (line.split("\t") for line in Path(path).read_text().splitlines())
    top = [line[0] for line in lines].index("Q/R")
    assert [line[0] for line in lines[:top]] == [str(number + 1) for number in range(top)]
    files = {number: Path(name).stem for number, name in lines[:top]}
    rows = lines[top + 1 :]
    values = np.array([row[1:] for row in rows], float)
    assert np.all(np.isfinite(values) & (values >= 0))
    return [files[row[0]] for row in rows], [files[number] for number in lines[top][1:]], values


@pytest.fixture(params=["cpu", "cuda"])
def on_device(request, coverseek, with_gpu):
    """The program, and the options that put it on the CPU or on the emulated GPU."""
    program = coverseek if request.param == "cpu" else with_gpu("libemulated_gpu.so")
    return program, ("--device", request.param)


@each_protocol
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_a_models_ranks_are_the_brute_forces(on_device, protocol, metric):
    coverseek, device = on_device
    vectors = np.random.default_rng(1).integers(0, 3, (len(IDS), 4)).astype(float)
    np.save("v.npy", vectors)
    coverseek("add", "lib", "--vectors", "v.npy", "--ids", save_list("ids.txt", IDS))
    gaps = np.abs(vectors[:, None] - vectors)
    matrix = np.sqrt((gaps**2).sum(2)) if metric == "euclidean" else gaps.sum(2)
    job = "lib", *save_works(), *options_of(*PROTOCOLS[protocol]), "--metric", metric, *device
    expected = brute_force(matrix, *PROTOCOLS[protocol])
    assert_scores(scored(coverseek, *job), expected)
    assert_scores(scored(coverseek, *job, "--distances-out", "out.txt"), expected)

    rows, columns, values = read_mirex("out.txt")
    assert (rows, columns) == (PROTOCOLS[protocol][0] or IDS[:30], PROTOCOLS[protocol][1] or IDS)
    places = np.ix_([IDS.index(name) for name in rows], [IDS.index(name) for name in columns])
    assert values == pytest.approx(matrix[places])


@each_protocol
def test_a_matrixs_ranks_are_the_brute_forces(coverseek, protocol):
    queries, references = PROTOCOLS[protocol]
    matrix = tied_matrix()
    expected = brute_force(matrix, queries, references)
    job = "--distances", "d.npy", *save_works(), *options_of(queries, references)
    np.save("d.npy", matrix[::-1, ::-1])
    assert_scores(scored(coverseek, *job, "--ids", save_list("ids.txt", IDS[::-1])), expected)

    # The lists name the rows and the columns of a matrix that has only those.
    rows, columns = ([IDS.index(name) for name in names or IDS] for names in (queries, references))
    np.save("d.npy", matrix[np.ix_(rows, columns)])
    ids = () if queries and references else ("--ids", save_list("ids.txt", IDS))
    assert_scores(scored(coverseek, *job, *ids), expected)


@pytest.mark.parametrize("kind", ["<f2", "<f4", ">f4", "<f8", "<i4", "u1"])
@pytest.mark.parametrize("order", "CF")
def test_values_are_compared_at_their_own_precision(coverseek, kind, order):
    step = np.finfo(kind).eps if "f" in kind else 1
    matrix = np.array(1 + tied_matrix() * float(step), kind, order=order)
    np.save("d.npy", matrix)
    job = "--distances", "d.npy", "--ids", save_list("ids.txt", IDS), *save_works()
    assert_scores(scored(coverseek, *job), brute_force(tied_matrix()))


def test_a_masked_diagonal_and_infinities_are_fine_but_nan_is_not(coverseek):
    matrix = np.where(tied_matrix() > 9, np.inf, tied_matrix() - 5)
    np.fill_diagonal(matrix, np.nan)
    np.save("d.npy", matrix)
    job = "--distances", "d.npy", "--ids", save_list("ids.txt", IDS), *save_works()
    assert_scores(scored(coverseek, *job), brute_force(matrix))
    matrix[3, 35] = np.nan
    np.save("d.npy", matrix)
    assert "d.npy: has NaN at [3, 35], from 't03' to 't35'" in coverseek.error("eval", *job)


def test_similarities_get_a_note_and_a_flag(coverseek):
    job = "--distances", "d.npy", "--ids", save_list("ids.txt", IDS), *save_works()
    for matrix in (tied_matrix(), np.ones((40, 40))):
        np.save("d.npy", matrix)
        assert coverseek("eval", *job)[1] == ""
    np.save("d.npy", 1 / (1 + tied_matrix()))
    assert "looks like similarities" in coverseek("eval", *job, "--json")[1]
    assert_scores(scored(coverseek, *job, "--similarities"), brute_force(tied_matrix()))


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((40, 40), "", "need names: give --ids"),
        ((39, 39), "--ids ids.txt", "is 39 × 39, but the lists name 40 rows and 40 columns"),
        ((40, 5), "--queries five.txt --references ids.txt", "transpose it"),
        ((780,), "--ids ids.txt", "squareform"),
        ((5, 5), "--ids twice.txt", "rows 0 and 4 are both for the track 't00'"),
    ],
)
def test_a_matrix_that_does_not_fit_its_lists_is_refused(coverseek, shape, options, message):
    np.save("d.npy", np.ones(shape))
    save_list("ids.txt", IDS), save_list("five.txt", IDS[:5])
    save_list("twice.txt", [*IDS[0:28:7], "t00"])
    assert message in coverseek.error("eval", "--distances=d.npy", *save_works(), *options.split())


def test_mirexs_format_is_read_as_people_write_it(coverseek):
    files = ["/m/a/1 x.wav", "/m/b/2.wav", "/m/a/3.wav", "/m/b/4.wav"]
    lines = ["\ufeffSystem 0.1", *(f"{i + 1}    {name}" for i, name in enumerate(files))]
    lines += ["Q/R   1  2  3  4", "1\t0.0\t1.2\t0.2e-4\t0.4\t", "", "4  0.4  0.38  0.1  0"]
    job = "--distances", "d.txt", "--cliques-from-folders"
    Path("d.txt").write_text("\r\n".join(lines))
    assert scored(coverseek, *job)[1] == {"1 x": [1], "4": [2]}
    for last, message in [
        ("4 0.4 0.3", "line 9 has 2 distances"),
        ("4 0,4 1 1 0", "line 9 has '0,4', which is not a number"),
        ("5 1 1 1 1", "line 9 has '5', which is the number of no file"),
    ]:
        save_list("d.txt", [*lines[:-1], last])
        assert f"d.txt: {message}" in coverseek.error("eval", *job)
    np.savetxt("d.txt", np.eye(4))
    assert "neither an .npy file nor" in coverseek.error("eval", *job)


@pytest.mark.parametrize("model", ["seek", "ftm,window=16"])
def test_a_written_matrix_keeps_the_reranked_order(on_device, model):
    coverseek, device = on_device
    tracks = chroma_files("in", 10, beats=60)
    for number in range(5, 9):  # covers that get harder to find
        np.save(f"in/{number}.npy", tracks[number - 5][:60] + (number - 4) * tracks[number][:60])
    coverseek("add", "lib", "in")
    ids = [str(number) for number in range(10)]
    works = {name: int(name) % 5 for name in ids}
    job = "lib", *save_works(works), *device
    coverseek("eval", *job, "--model", model, "--rerank", "all", "--distances-out", "all.npy")

    lists = options_of(ids[6::-2], ids[3:])
    for depth, path in [(0, "out.txt"), (3, "out.npy"), (3, "out.txt"), ("all", "out.npy")]:
        settings = "--model", model, "--rerank", depth
        ranks = scored(coverseek, *job, *lists, *settings)[1]
        assert scored(coverseek, *job, *lists, *settings, "--distances-out", path)[1] == ranks
        assert scored(coverseek, *save_works(works), "--distances", path)[1] == ranks
    # With all aligned, a protocol's ranking is a part of the whole one.
    expected = brute_force(np.load("all.npy"), ids[6::-2], ids[3:], ids, works)
    assert ranks == {query: own for query, (own, _) in expected.items()}


def test_a_matrix_needs_no_list_of_covers_and_spares_a_users_list(coverseek):
    chroma_files("in", 4)
    coverseek("add", "lib", "in")
    job = "eval", "lib", "--model", "ftm", *options_of("20", "3210"), "--distances-out"
    coverseek(*job, "out.txt")
    rows, columns, values = read_mirex("out.txt")
    assert (rows, columns, values[0, 1], values[1, 3]) == (list("20"), list("3210"), 0, 0)
    save_list("out.references.txt", "mine")
    assert "out.references.txt: is not a list of ids" in coverseek.error(*job, "out.npy", status=2)
    assert not Path("out.npy").exists()


def test_a_matrix_stands_beside_models_with_paired_differences(coverseek):
    name = "a system with a very long name, " * 3 + ".npy"
    np.save(name, tied_matrix()[2:, 2:])
    np.save("v.npy", np.random.default_rng(0).normal(size=(40, 3)))
    coverseek("add", "lib", "--vectors", "v.npy", "--ids", save_list("all.txt", IDS))
    job = "eval", "lib", *save_works(), "--ids", save_list("ids.txt", IDS[2:])
    job += "--model", "v", "--distances", name, "--model", "v"
    first, second, third = coverseek.lines(*job, "--report", "r.html", "--per-query", "each.csv")
    assert [(r["model"], r["candidates"]) for r in (first, second)] == [("v", 38), (name, 38)]
    assert third["difference"]["map_interval"] == [0, 0]

    with Path("each.csv").open() as file:
        rows = list(csv.DictReader(file))
    cliques = np.array([int(row["clique"]) for row in rows[:28]])
    precisions = np.array([float(row["average_precision"]) for row in rows]).reshape(3, 28)
    gains = precisions[1] - precisions[0]
    draws = np.random.default_rng(0).integers(0, 7, (20000, 7))
    means = np.bincount(cliques, gains)[draws].sum(1) / np.bincount(cliques)[draws].sum(1)
    assert second["difference"]["map"] == pytest.approx(gains.mean())
    expected = np.percentile(means, [2.5, 97.5])
    assert second["difference"]["map_interval"] == pytest.approx(expected, abs=means.std() / 3)

    table = coverseek(*job)[0].split("\nMissing")[0]
    assert max(map(len, table.splitlines())) <= 100
    assert f"{gains.mean():+.4f}" in table
    assert Path("r.html").read_text().count("<svg class='map'") == 3


def test_a_report_and_triplets_need_no_catalog(coverseek):
    np.save("d.npy", [[3, 1, 2], [1, 2, 3]])
    lists = options_of(["q/<a>", "r/b"], ["q/c", "r/<d>", "s/e"])
    job = "eval", "--distances", "d.npy", *lists
    scores = coverseek.json(*job, "--cliques-from-folders", "--report", "r.html")
    assert scores["map"] == pytest.approx(5 / 12)
    page = Path("r.html").read_text()
    assert "<d>" not in page
    assert ">r/<d></li>" in html.unescape(page)
    assert "Recall at k" in page

    np.save("d.npy", [[0, 1, 1], [1, 0, 2], [1, 2, 0]])
    save_list("three.txt", "%abc%bac%cba")
    job = "--distances", "d.npy", "--ids", save_list("ids.txt", "abc"), "--triplets", "three.txt"
    assert coverseek.json("eval", *job)["right"] == 1


def test_covers80s_two_lists_are_its_protocol(coverseek):
    for work in range(3):
        chroma_files(f"covers32k/Work_{work}", 3, seed=work)
    coverseek("add", "lib", "covers32k")
    first, second = ([f"Work_{work}/{version}" for work in range(3)] for version in range(2))
    job = "eval", "lib", "--model", "ftm", *options_of(first, second)
    paired = coverseek.json(*job)
    assert (paired["queries"], paired["candidates"], paired["missing"]) == (3, 3, 0)
    assert coverseek.json(*job, "--cliques-from-folders") == paired
    assert coverseek.json(*job, "--cliques", save_list("both.list", first + second)) == paired
    save_list("references.txt", second[1:])
    assert "of one length" in coverseek.error(*job, status=2)


@pytest.mark.parametrize("naming", ["{0}_{1}", "{0}-{1}", "V-{0}{1}", "audio/yt/yt{0}{1}.mp4"])
def test_the_lists_of_data_sets_fit_the_names_in_use(coverseek, naming):
    pairs = [(number % 7, number // 7) for number in range(30)]
    if naming.startswith("{"):
        save_list("list", [f"{work}\t{version}" for work, version in pairs])
    else:
        cliques = {f"C-{work}": [] for work in range(7)}
        for work, version in pairs:
            ids = {"version_id": f"V-{work}{version}", "youtube_id": f"yt{work}{version}"}
            cliques[f"C-{work}"].append({**ids, "track_title": "Jóga"})
        Path("list").write_text(json.dumps(cliques))
    np.save("d.npy", tied_matrix())
    job = "eval", "--distances", "d.npy", "--ids", "ids.txt"
    save_list("ids.txt", IDS)
    expected = coverseek.json(*job, *save_works())
    save_list("ids.txt", [naming.format(*pair) for pair in pairs] + IDS[30:])
    assert coverseek.json(*job, "--cliques", "list") == expected


def test_any_list_chooses_among_the_tracks_of_a_square_matrix(coverseek):
    np.save("square.npy", np.random.default_rng(0).random((6, 6)))
    save_list("ids.txt", [f"{work}-{version}" for work in (7, 8, 9) for version in (0, 1)])
    save_list("all", [f"{work}\t{version}" for work in (7, 8, 9) for version in (0, 1)])
    save_list("shs100k", ["7\t0", "7\t1", "8\t0", "8\t1"])
    Path("some.json").write_text('["7-0", "7-1", "8-0", "8-1"]')
    given = "--distances", "square.npy", "--ids", "ids.txt", "--cliques", "all"
    coverseek("eval", *given, "--distances-out", "own.npy")
    for matrix in (given, ("--distances", "own.npy", "--cliques", "all")):
        for chosen in ("shs100k", "some.json"):
            record = coverseek.json("eval", *matrix, "--queries", chosen, "--references", chosen)
            assert (record["queries"], record["candidates"]) == (4, 4)


@pytest.mark.parametrize("output", ["out.npy", "out.txt"])
def test_a_written_matrix_is_read_although_a_path_is_not_utf8(coverseek, output):
    for folder in ("one", "two"):
        chroma_files(f"in/{folder}", 2, beats=120, seed=len(folder) + ord(folder[0]))
    Path("in/two").rename(os.fsdecode(b"in/caf\xe9"))
    coverseek("add", "lib", "in")
    works = "--cliques-from-folders"
    written = coverseek.json("eval", "lib", works, "--model", "ftm", "--distances-out", output)
    assert coverseek.json("eval", works, "--distances", output)["map"] == written["map"]
