"""Batches for contrastive training: two performances of each of many songs."""

import numpy as np
import torch
from lakh import Arrangement, Stems
from performances import Band, chance
from torch import Tensor

BEATS = 256  # in a performance


class Pairs:
    def __init__(self, stems: dict[Arrangement, Stems]) -> None:
        arrangements = sorted(stems, key=lambda arrangement: arrangement.song)
        self.band = Band([stems[arrangement] for arrangement in arrangements])
        songs = [arrangement.song for arrangement in arrangements]
        _, first, sizes = np.unique(songs, return_index=True, return_counts=True)
        _, titles = np.unique([arrangements[i].title for i in first], return_inverse=True)
        # For each song: its first arrangement, how many it has, and a number for its title.
        self.first, self.sizes, self.titles = map(torch.as_tensor, (first, sizes, titles))
        self.rates = torch.tensor([1, 1, 1, 1, 1, 1, 0.5, 2])

    def __len__(self) -> int:
        return len(self.sizes)

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        """The chroma of all first performances and then all second ones; and the songs' titles."""
        # Songs with several arrangements are drawn more often, and mostly give two different ones.
        weights = torch.where(self.sizes > 1, 2.5, 1)
        songs = torch.multinomial(weights, count)
        sizes = self.sizes[songs]
        one = (torch.rand(count) * sizes).long()
        other = (one + chance(0.85, count) * (1 + (torch.rand(count) * (sizes - 1)).long())) % sizes
        tracks = self.first[songs].repeat(2) + torch.cat([one, other])
        # Played backwards or upside down, a song is a new song.
        rates = self.rates[torch.randint(len(self.rates), (count,))] * (1 - 2 * chance(0.2, count))
        chroma = self.band.perform(tracks, rates.repeat(2), chance(0.2, count).repeat(2), BEATS)
        return chroma, self.titles[songs]
