"""Frequency-Aware Diffusion: rare words share the input embeddings of common ones."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vidlex.text.vocabulary import PAD


class FrequencyDiffusion(nn.Module):
    rare: Tensor
    common: Tensor
    places: Tensor  # of each word among the common ones; one past them for any other

    def __init__(self, rare: list[int], common: list[int], words: int) -> None:
        super().__init__()
        places = torch.full((words,), len(common))
        places[common] = torch.arange(len(common))
        buffers = {"rare": rare if common else [], "common": common, "places": places.tolist()}
        for name, ids in buffers.items():
            self.register_buffer(name, torch.tensor(ids, dtype=torch.long), persistent=False)

    @torch.no_grad()
    def hosts(self, table: Tensor) -> Tensor:
        """For each rare word, the common word with the largest dot product; ties to the lowest."""
        if not len(self.rare):
            return self.rare
        similarity = table.index_select(0, self.rare) @ table.index_select(0, self.common).T
        return self.common[similarity.max(1).indices]

    def means(self, table: Tensor) -> Tensor | None:
        """For each common word, the mean embedding of itself and the rare words that it hosts.

        One more row at the end collects all other words, so that a single sum serves the whole
        table. `forward` gives those words their own embeddings instead.
        """
        if not len(self.rare):
            return None
        groups = self.places.index_copy(0, self.rare, self.places[self.hosts(table)])
        count = len(self.common) + 1
        sizes = table.new_zeros(count).index_add_(0, groups, table.new_ones(len(table)))
        return table.new_zeros(count, table.shape[1]).index_add(0, groups, table) / sizes[:, None]

    def forward(self, tokens: Tensor, table: Tensor, means: Tensor | None) -> Tensor:
        if means is None:
            return F.embedding(tokens, table, PAD)
        # A sparse gradient is added into that of the means, with no second table of zeros.
        own = F.embedding(tokens, table, PAD, sparse=table.is_cpu)
        places = self.places[tokens]
        return own.where((places == len(self.common))[..., None], F.embedding(places, means))
