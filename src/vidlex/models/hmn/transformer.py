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
        texts = {f"{level} text": count for level, count in config.level_texts.items()}
        self.parts = config.level_rows | texts  # of the memory, each with its number of rows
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
        if not weights:
            return x, None, state
        by_head = torch.stack(weights).mean(0).transpose(1, 2)
        return x, by_head.mean(2), state

    def step(
        self, tokens: Tensor, state: DecoderState, attention: bool = False
    ) -> tuple[Tensor, Tensor | None, DecoderState]:
        """On request, the (clips, hypotheses, memory) attention, averaged over layers and heads."""
        return self._run(state.next_words(tokens), state, attention)

    def select(self, state: DecoderState, clips: Tensor, parents: Tensor) -> DecoderState:
        return state.select(clips, parents)

    def forward(
        self, state: DecoderState, batch: Packed, attention: bool = False
    ) -> tuple[Tensor, Tensor | None]:
        return self._run(batch.inputs(self.kinds.device), state, attention)[:2]
