"""This project's generator: a pre-norm Transformer decoder over all of the modules' outputs."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from vidlex.models.hmn.config import Config
from vidlex.models.hmn.encoder import Level
from vidlex.nn.decoder import DecoderState, Words
from vidlex.nn.prenorm import PreNormDecoder
from vidlex.training.packing import Packed


class TransformerGenerator(PreNormDecoder):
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
        self.add_decoder(width, config.heads, config.layers, config.dropout)

    def start(self, levels: Mapping[str, Level]) -> DecoderState:
        parts = [level.rows for level in levels.values()]
        parts += [f(level.text) for f, level in zip(self.from_text, levels.values(), strict=True)]
        kinds = self.kinds.to(parts[-1].dtype)
        memory = self.memory_norm(torch.cat([x + k for x, k in zip(parts, kinds, strict=True)], 1))
        return self.layers.start(memory)

    def _run(
        self, words: Words, state: DecoderState, attention: bool
    ) -> tuple[Tensor, Tensor | None, DecoderState]:
        weights: list[Tensor] | None = [] if attention else None
        x, state = self.decode(words, self.embedding.weight, state, weights=weights)
        mean = torch.stack(weights).mean(0).transpose(1, 2) if weights else None
        return x, mean, state

    def step(
        self, tokens: Tensor, state: DecoderState, attention: bool = False
    ) -> tuple[Tensor, Tensor | None, DecoderState]:
        """On request, cross-attention averaged over layers: (clips, hypotheses, heads, memory)."""
        return self._run(state.next_words(tokens), state, attention)

    def select(self, state: DecoderState, clips: Tensor, parents: Tensor) -> DecoderState:
        return state.select(clips, parents)

    def forward(
        self, state: DecoderState, batch: Packed, attention: bool = False
    ) -> tuple[Tensor, Tensor | None]:
        return self._run(batch.inputs(self.kinds.device), state, attention)[:2]
