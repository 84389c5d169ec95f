"""Writing paragraphs: event after event, with the videos side by side and every key cached."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vidlex.decoding.beam import beam_search
from vidlex.models.vltint.encoder import Snippets
from vidlex.models.vltint.layers import LayerState, Slots
from vidlex.models.vltint.model import Model
from vidlex.nn.kv_cache import hypothesis_rows
from vidlex.text.vocabulary import BOS, PAD

VIDEOS_AT_ONCE = 128


class State(NamedTuple):
    owners: Tensor  # (clips, hypotheses): the video of each
    real: Tensor  # (clips × hypotheses, columns so far)
    layers: list[LayerState]


class EventDecoder:
    """The `Decoder` that beam search uses for the current event of each of several videos."""

    def __init__(self, model: Model, video_columns: int, remembered: int) -> None:
        self.model, self.video_columns, self.remembered = model, video_columns, remembered
        self.columns = video_columns + model.vocabulary.max_words + 2
        self.after_video: State

    def advance(
        self, state: State, tokens: Tensor, needed: Tensor, seen: Tensor | None, output: bool
    ) -> tuple[Tensor, Slots, State]:
        """A pass over the `needed` slots of the (events, columns) that come next."""
        event, column = needed.nonzero(as_tuple=True)
        column, owners = column + state.real.shape[1], state.owners.flatten()
        back = torch.arange(self.remembered, device=tokens.device)
        earlier = (owners[event, None] * self.remembered + back) * self.columns + column[:, None]
        rows = (needed.flatten().cumsum(0) - 1).clamp_min(0).view(needed.shape)
        real, places = torch.cat([state.real, tokens != PAD], 1), needed.flatten().nonzero()[:, 0]
        slots = Slots(rows, places, real, self.video_columns, owners, [0] * len(owners), earlier)
        layers = [LayerState(own.memory, own.cache.copy()) for own in state.layers]
        h = self.model.inputs(tokens[needed], column, self.video_columns, seen)
        h = self.model.run(h, slots, layers, slice(None if output else 0))
        return h, slots, State(state.owners, real, layers)

    def start(self, features: Sequence[Tensor]) -> State:
        return self.after_video

    def step(self, tokens: Tensor, state: State) -> tuple[Tensor, State]:
        column = tokens.reshape(-1, 1)
        h, _, state = self.advance(
            state, column, torch.ones_like(column, dtype=torch.bool), None, True
        )
        return self.model.head(h).unflatten(0, tokens.shape), state

    def select(self, state: State, clips: Tensor, parents: Tensor) -> State:
        if parents.shape == state.owners.shape == (len(clips), 1):
            return state
        rows = hypothesis_rows(clips, parents, state.owners.shape[1])
        layers = [LayerState(own.memory, own.cache.select(rows)) for own in state.layers]
        return State(state.owners.flatten()[rows].view(parents.shape), state.real[rows], layers)


@torch.inference_mode()
def write(model: Model, videos: Sequence[Sequence[Snippets]], beam: int = 1) -> list[list[str]]:
    """A sentence for each event, in the order given. The memory holds the model's own words."""
    model.eval()
    order = sorted(range(len(videos)), key=lambda n: -len(videos[n]))
    paragraphs: dict[int, list[str]] = {}
    for first in range(0, len(order), VIDEOS_AT_ONCE):
        group = order[first : first + VIDEOS_AT_ONCE]
        paragraphs |= zip(group, _write(model, [videos[n] for n in group], beam), strict=True)
    return [paragraphs[n] for n in range(len(videos))]


def _write(model: Model, videos: Sequence[Sequence[Snippets]], beam: int) -> list[list[str]]:
    """The videos are sorted by falling number of events, so those that go on are a prefix."""
    config, put, kind = model.config, model.put, model.layers[0]
    columns = 2 + max(len(event.words) for video in videos for event in video)
    memories: list[Tensor | None] = [None] * config.layers
    paragraphs: list[list[str]] = [[] for _ in videos]
    for number in range(len(videos[0])):
        ahead = [
            video[number : number + 1 + config.memory] for video in videos if len(video) > number
        ]
        events, each = [video[0] for video in ahead], put(np.arange(len(ahead)))
        tokens, snippets, _ = model.sheet(events, [[]] * len(events), columns)
        needed = tokens != PAD
        if kind.reads_padding:
            longest = np.array([2 + max(len(event.words) for event in video) for video in ahead])
            needed = np.arange(columns) < longest[:, None]

        decoder = EventDecoder(model, columns, min(number, config.memory))
        empty = State(
            each[:, None], put(needed[:, :0]), [LayerState(memory) for memory in memories]
        )
        seen = model.encoder(events)[put(snippets[needed])]
        _, video_slots, decoder.after_video = decoder.advance(
            empty, put(tokens), put(needed), seen, False
        )
        ids = beam_search(decoder, [each], beam, model.vocabulary.max_words)
        for paragraph, row in zip(paragraphs, ids.tolist(), strict=False):
            paragraph.append(model.vocabulary.decode(row))

        going = sum(len(video) > 1 for video in ahead)
        if going and kind.remembers:
            memories = _remember(decoder, video_slots, ids[:going])
        if kind.restarts and (number + 1) % (config.memory + 1) == 0:
            memories = [None] * config.layers  # as in training, which cuts videos there
    return paragraphs


def _remember(decoder: EventDecoder, video_slots: Slots, ids: Tensor) -> list[Tensor | None]:
    """Run the finished sentences once more, padding included: a later, longer one reads that."""
    model, each = decoder.model, torch.arange(len(ids), device=ids.device)
    text = torch.cat([torch.full_like(ids[:, :1], BOS), ids], 1)
    needed = (text != PAD) | model.layers[0].reads_padding
    before = decoder.select(decoder.after_video, each, torch.zeros_like(each)[:, None])
    _, slots, state = decoder.advance(before, text, needed, None, False)
    memories = []
    for layer, video, words in zip(
        model.layers, decoder.after_video.layers, state.layers, strict=True
    ):
        assert video.written is not None and words.written is not None
        written = torch.cat([video_slots.grid(video.written)[each], slots.grid(words.written)], 1)
        memory = None if words.memory is None else words.memory[: len(ids)]
        memories.append(layer.remember(memory, written, state.real, model.config.memory))
    return memories
