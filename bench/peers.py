"""The peers on the CPU, each with its best settings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import faiss
import h5py
import librosa
import numpy as np
import scipy.fft
import scipy.linalg
import scipy.sparse
from essentia.standard import ChromaCrossSimilarity, CoverSongSimilarity
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from safetensors.numpy import load_file
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.decomposition import PCA
from sklearn.metrics import euclidean_distances
from timing import CORES, on_every_core

Floats = NDArray[np.float32]
Places = NDArray[np.intp]
Embedding = Callable[[Sequence[Floats]], Floats]
WINDOW = 75


def unit(x: Floats) -> Floats:
    length = np.sqrt(np.einsum("...i,...i", x, x))[..., None]
    scaled: Floats = x / np.maximum(length, np.float32(1e-30))
    return scaled


@cache
def distinct(window: int) -> tuple[Places, Floats]:
    """Where the distinct coefficients lie among 7 × window, and how many each stands for."""
    bins = [(p, t) for p in range(7) for t in range(window if p % 6 else window // 2 + 1)]
    counts = [1 if p % 6 == 0 and 2 * t % window == 0 else 2 for p, t in bins]
    return np.array([window * p + t for p, t in bins]), np.array(counts, np.float32)


def magnitudes(chroma: Floats, window: int) -> Floats:
    beats = unit(chroma ** np.float32(1.96)) * np.linalg.norm(chroma, axis=1, keepdims=True)
    windows = sliding_window_view(scipy.fft.rfft(beats), window, axis=0)
    x: Floats = np.abs(scipy.fft.fft(windows)).reshape(len(windows), -1)[:, distinct(window)[0]]
    return x


def compress(x: Floats, window: int, gain: float) -> Floats:
    x *= gain / np.maximum(np.sqrt((x * x) @ distinct(window)[1]), 1e-30)[:, None]
    return np.log1p(x, out=x)


def map_tracks(function: Callable[[Floats], Floats], tracks: Sequence[Floats]) -> Floats:
    with on_every_core(lambda i: function(tracks[i])) as run:
        return np.stack(run(range(len(tracks))))


@dataclass
class Projection:
    mean: Floats
    matrix: Floats

    @classmethod
    def load(cls, path: str, name: str) -> "Projection":
        tensors = load_file(path)
        return cls(tensors[f"{name}.mean"], tensors[f"{name}.matrix"])

    def __call__(self, x: Floats) -> Floats:
        return (x - self.mean) @ self.matrix.T


def pooled_codes(chroma: Floats, dictionary: Projection) -> Floats:
    x = compress(magnitudes(chroma, WINDOW), WINDOW, 5) - dictionary.mean
    codes = dictionary.matrix @ x.T
    codes -= codes.clip(-0.2, 0.2)
    codes /= np.maximum(np.sqrt(np.einsum("ij,ij->j", codes, codes)), 1e-30)
    codes.sort(axis=1)  # NumPy's SIMD sort is faster than its median
    medians: Floats = (codes[:, (len(x) - 1) // 2] + codes[:, len(x) // 2]) / 2
    return medians


def fit_kmeans(x: Floats, count: int) -> Floats:
    """Seeded from a sample, as coverseek's is."""
    sample = x[np.random.default_rng(0).permutation(len(x))[: max(8192, 8 * count)]]
    seeds = kmeans_plusplus(sample, count, random_state=0)[0]
    centroids: Floats = KMeans(count, init=seeds, copy_x=False).fit(x).cluster_centers_
    return centroids


def fit_lda(x: Floats, labels: Places, count: int, shrinkage: float) -> Projection:
    """scikit-learn's own makes a covariance for each class, which takes many times as long."""
    sizes = np.bincount(labels)
    members = scipy.sparse.csr_array((1 / sizes[labels], (labels, np.arange(len(x)))))
    means = members @ x
    residuals, offsets = x - means[labels], (means - x.mean(0)) * np.sqrt(sizes)[:, None]
    within = residuals.T @ residuals / (len(x) - len(sizes))
    size = len(within)
    within = (1 - shrinkage) * within + shrinkage * np.trace(within) / size * np.eye(size)
    leading = (size - count, size - 1)
    vectors = scipy.linalg.eigh(offsets.T @ offsets, within, subset_by_index=leading)[1]
    return Projection(x.mean(0), vectors.T.astype(np.float32))


def train_klda(tracks: Sequence[Floats], labels: Places, shrinkage: float) -> Embedding:
    random = np.random.default_rng(0)
    counts = np.array([len(track) - WINDOW + 1 for track in tracks])
    chosen = random.choice(len(tracks), 50_000, p=counts / counts.sum())
    starts = random.integers(counts[chosen])
    drawn = [tracks[i][start : start + WINDOW] for i, start in zip(chosen, starts, strict=True)]
    weights = np.sqrt(distinct(WINDOW)[1])
    x = compress(map_tracks(lambda beats: magnitudes(beats, WINDOW)[0], drawn), WINDOW, 5) * weights
    pca = PCA(450)
    atoms = fit_kmeans(pca.fit_transform(x), 2048)
    dictionary = Projection(pca.mean_ / weights, atoms @ pca.components_ * weights)

    def pool(some: Sequence[Floats]) -> Floats:
        return map_tracks(lambda chroma: pooled_codes(chroma, dictionary), some)

    lda = fit_lda(pool(tracks), labels, 50, shrinkage)
    return lambda some: unit(lda(pool(some)))


def train_kpl(tracks: Sequence[Floats], labels: Places, shrinkage: float) -> Embedding:
    def pool(some: Sequence[Floats]) -> Floats:
        means = map_tracks(lambda chroma: magnitudes(chroma, 100).mean(0), some)
        return compress(means, 100, 20) * np.sqrt(distinct(100)[1])

    x = pool(tracks)
    centroids = fit_kmeans(x.copy(), min(4096, len(x)))
    pca = PCA(100, random_state=0)
    lda = fit_lda(pca.fit_transform(euclidean_distances(x, centroids)), labels, 100, shrinkage)
    return lambda some: unit(lda(pca.transform(euclidean_distances(pool(some), centroids))))


class FlatIndex:
    """FAISS's exact search."""

    def __init__(self, vectors: Floats) -> None:
        faiss.omp_set_num_threads(CORES)
        self.index = faiss.IndexFlatL2(vectors.shape[1])
        self.index.add(vectors)

    def distances(self, queries: Floats, k: int) -> Floats:
        distances: Floats = np.sqrt(self.index.search(queries, k)[0].clip(0))
        return distances


def cover_ranks(vectors: NDArray[np.float64], query: int, clique: range) -> list[int]:
    """As paper 1's code finds them. The query itself comes first."""
    order = np.argsort(cdist(vectors[query : query + 1], vectors)[0])
    return [int(rank) for rank in np.flatnonzero(np.isin(order, clique))[1:]]


def track_distances(vectors: Floats, reduction: str) -> Floats:
    """All against all by the cosine metric, for tracks × segments × dimensions."""
    tracks, segments, _ = vectors.shape
    rows = unit(vectors).reshape(tracks * segments, -1)
    # With each segment's columns together, the reduction is over whole rows, which is fastest.
    columns = np.ascontiguousarray(unit(vectors).swapaxes(0, 1)).reshape(rows.shape)
    block = 200
    products = np.empty((block * segments, len(columns)), np.float32)
    distances = np.empty((tracks, tracks), np.float32)
    for first in range(0, tracks, block):
        some = rows[first * segments : (first + block) * segments]
        cosines = np.matmul(some, columns.T, out=products[: len(some)])
        cosines = cosines.reshape(-1, segments, segments, tracks)
        each = cosines.mean(2) if reduction == "mean" else cosines.max(2)
        distances[first : first + block] = 1 - (each.max(1) if reduction == "min" else each.mean(1))
    return distances


def msd_track(path: Path) -> tuple[list[bytes], Floats]:
    """The id, title and artist, and the beat chroma."""
    names = ("segments_pitches", "segments_loudness_start", "segments_start", "beats_start")
    with h5py.File(path, "r") as file:
        pitches, loudness, starts, beats = (file["analysis"][name][()] for name in names)
        song = file["metadata/songs"][0]
        words = [file["analysis/songs"][0]["track_id"], song["title"], song["artist_name"]]
    if len(beats) < 2:
        return words, np.zeros((0, 12), np.float32)
    pitches *= 10 ** (loudness[:, None] / 20)
    before = np.cumsum(pitches * np.diff(starts, append=starts[-1])[:, None], 0)
    before = np.roll(before, 1, axis=0) * (np.arange(len(starts)) > 0)[:, None]
    segment = np.maximum(np.searchsorted(starts, beats, "right") - 1, 0)
    areas = before[segment] + pitches[segment] * (beats - starts[segment])[:, None]
    chroma = np.vstack([np.diff(areas, axis=0), pitches[segment[-1]]])
    return words, np.asarray(chroma / np.maximum(chroma.max(1, keepdims=True), 1e-300), np.float32)


def audio_chroma(path: Path) -> Floats:
    samples, rate = librosa.load(path)
    beats = librosa.beat.beat_track(y=samples, sr=rate)[1]
    chroma = librosa.feature.chroma_cqt(y=samples, sr=rate)
    return np.asarray(librosa.util.sync(chroma, list(beats)).T, np.float32)


def qmax_distance(a: Floats, b: Floats) -> float:
    """Serrà, Serra and Andrzejak's measure, in one key and at one tempo."""
    return float(CoverSongSimilarity(alignmentType="serra09")(ChromaCrossSimilarity()(a, b))[1])
