"""This project's generator: a pre-norm Transformer decoder over all of the modules' outputs."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from vidlex.models.hmn.config import Config
from vidlex.models.hmn.encoder import Level
from vidlex.nn.decoder import PreNormLayer
from vidlex.nn.dropout import Dropout
from vidlex.nn.kv_cache import Cache
from vidlex.nn.transformer import sinusoids
from vidlex.training.packing import Packed


class TransformerGenerator(nn.Module):
    def __init__(self, config: Config, words: int) -> None:
        super().__init__()
        width = config.width
        self.parts = {n: config.queries if n == "entity" else config.rows for n in config.levels}
        self.parts |= {f"{n} text": config.queries if n == "entity" else 1 for n in config.levels}
        self.from_text = nn.ModuleList(nn.Linear(config.text_width, width) for _ in config.levels)
        self.kinds = nn.Parameter(torch.randn(len(self.parts), width) / width**0.5)
        self.memory_norm = nn.LayerNorm(width)
        self.embedding = nn.Embedding(words, width)
        nn.init.normal_(self.embedding.weight, std=width**-0.5)
        self.dropout = Dropout(config.dropout)
        self.layers: Any = nn.ModuleList(
            PreNormLayer(width, config.heads, config.dropout) for _ in range(config.layers)
        )
        self.norm = nn.LayerNorm(width)

    def start(self, levels: Mapping[str, Level]) -> Cache:
        parts = [level.rows for level in levels.values()]
        parts += [f(level.text) for f, level in zip(self.from_text, levels.values(), strict=True)]
        kinds = self.kinds.to(parts[-1].dtype)
        memory = self.memory_norm(torch.cat([x + k for x, k in zip(parts, kinds, strict=True)], 1))
        return Cache.start([layer.video.keys_values(memory) for layer in self.layers])

    def _run(
        self, tokens: Tensor, positions: Tensor, bias: Tensor | None, cache: Cache, attention: bool
    ) -> tuple[Tensor, Tensor | None, Cache]:
        width = self.embedding.embedding_dim
        x = width**0.5 * self.embedding(tokens) + sinusoids(positions, width)
        weights: list[Tensor] | None = [] if attention else None
        layers = [partial(layer, weights=weights) for layer in self.layers]
        x, cache = cache.through(layers, self.dropout(x.to(cache.dtype)), bias)
        mean = torch.stack(weights).mean(0).transpose(1, 2) if weights else None
        return self.norm(x), mean, cache

    def step(
        self, tokens: Tensor, state: Cache, attention: bool = False
    ) -> tuple[Tensor, Tensor | None, Cache]:
        """On request, cross-attention averaged over layers: (clips, hypotheses, heads, memory)."""
        return self._run(tokens, tokens.new_full((), state.position), None, state, attention)

    def select(self, state: Cache, clips: Tensor, parents: Tensor) -> Cache:
        return state.select(clips, parents)

    def forward(
        self, state: Cache, batch: Packed, attention: bool = False
    ) -> tuple[Tensor, Tensor | None]:
        return self._run(*batch.inputs(self.kinds.device), state, attention)[:2]
