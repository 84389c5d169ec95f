"""Training RSFD at its released size, with FAD and without DSS, 64 captions a step."""

import contextlib
import io
from collections.abc import Iterator
from time import perf_counter

import numpy as np
import torch
from inputs import WORDS, made_up_clips
from torch import Tensor, nn

from vidlex.device import best_device
from vidlex.models import rsfd
from vidlex.text.frequency import FrequencyConfig, build_vocabulary
from vidlex.text.vocabulary import PAD, TextConfig
from vidlex.training.captioning import Likelihood
from vidlex.training.config import TrainingConfig
from vidlex.training.features import ClipFeatures
from vidlex.training.loop import fit

WIDTH, FEATURES, ROWS, SLOTS = 512, 2048, 8, 20


class PlainCaptioner(nn.Module):
    """The same sizes from torch.nn layers, without FAD."""

    def __init__(self, words: int) -> None:
        super().__init__()
        self.embed = nn.ModuleList(nn.Linear(FEATURES, WIDTH) for _ in range(2))
        self.highway = nn.ModuleList(nn.Linear(WIDTH, 2 * WIDTH) for _ in range(2))
        self.words, self.positions = nn.Embedding(words, WIDTH), nn.Embedding(SLOTS, WIDTH)
        self.decoder = nn.TransformerDecoderLayer(
            WIDTH, 8, 4 * WIDTH, 0.5, "gelu", batch_first=True
        )
        self.head = nn.Linear(WIDTH, words, bias=False)

    def forward(self, streams: Tensor, ids: Tensor) -> Tensor:
        memory = []
        for rows, embed, highway in zip(streams, self.embed, self.highway, strict=True):
            candidate, gate = highway(u := embed(rows)).chunk(2, -1)
            memory.append(torch.lerp(candidate.tanh(), u, gate.sigmoid()))
        x = self.words(ids[:, :-1]) + self.positions.weight[: ids.shape[1] - 1]
        mask = nn.Transformer.generate_square_subsequent_mask(x.shape[1], x.device)
        logits = self.head(self.decoder(x, torch.cat(memory, 1), mask, tgt_is_causal=True))
        return nn.functional.cross_entropy(
            logits.flatten(0, 1), ids[:, 1:].flatten(), ignore_index=PAD
        )


def rsfd_speed() -> Iterator[dict]:
    device, clips = best_device(), made_up_clips(1200, 40)
    videos = [[text.split() for text in clip.captions] for clip in clips]
    videos.append([[f"w{n}" for n in range(WORDS)]])  # so that every word is in the vocabulary
    vocabulary = build_vocabulary(
        videos, TextConfig(1, SLOTS - 2), FrequencyConfig(count_share=0.00247)
    )
    clips = clips[:128]
    tables = torch.randn(2, len(clips) * ROWS, FEATURES, device=device)
    ranges = np.stack([np.arange(len(clips)) * ROWS, np.full(len(clips), ROWS)], 1)
    split = clips, ClipFeatures(list(tables.half()), [ranges, ranges])

    plain = PlainCaptioner(len(vocabulary)).to(device)
    optimiser = torch.optim.Adam(plain.parameters(), weight_decay=5e-4)
    for step in range(25):
        if step == 5:
            start = perf_counter()
        ids = [torch.tensor(vocabulary.encode(video[step])) for video in videos[:64]]
        padded = nn.utils.rnn.pad_sequence(ids, batch_first=True).to(device)
        loss = plain(tables[:, : 64 * ROWS].unflatten(1, (64, ROWS)), padded)
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        loss.item()
    peer = 20 * 64 / (perf_counter() - start)

    for name, mixed in {"train_rsfd": True, "train_rsfd_float32": False}.items():
        config = TrainingConfig(epochs=1, mixed_precision=mixed)
        model = rsfd.Model(rsfd.Config(window=1, rule="count"), [FEATURES] * 2, vocabulary).to(
            device
        )
        objective = Likelihood(model, config, split, split)
        objective.validate = lambda: 0.0
        for seed in (0, 1):  # the first epoch warms up
            start = perf_counter()
            with contextlib.redirect_stdout(io.StringIO()):
                fit(model, objective, config, seed)
        yield {
            "name": name,
            "ours": 40 * len(clips) / (perf_counter() - start),
            "peer": peer,
            "peer_name": "torch.nn layers of the same sizes: padded, float32, a video a caption",
            "unit": "captions/s",
        }
