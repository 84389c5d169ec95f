"""Writing paragraphs: event after event, with the videos side by side and every key cached."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vidlex.decoding.beam import beam_search
from vidlex.models.vltint.encoder import Snippets
from vidlex.models.vltint.layers import Notes, Slots
from vidlex.models.vltint.model import Model
from vidlex.text.vocabulary import BOS, PAD

VIDEOS_AT_ONCE = 128


class State(NamedTuple):
    owners: Tensor  # (clips, hypotheses): the video of each
    real: Tensor  # (clips × hypotheses, columns so far)
    notes: list[Notes]


class Turn:
    """One event of each of several videos. It is the `Decoder` of their sentences."""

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
        notes = [Notes(own.memory, dict(own.sources)) for own in state.notes]
        h = self.model.inputs(tokens[needed], column, self.video_columns, seen)
        h = self.model.run(h, slots, notes, slice(None if output else 0))
        return h, slots, State(state.owners, real, notes)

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
        rows = (clips[:, None] * state.owners.shape[1] + parents).flatten()
        notes = [
            Notes(own.memory, {name: (k[rows], v[rows]) for name, (k, v) in own.sources.items()})
            for own in state.notes
        ]
        return State(state.owners.flatten()[rows].view(parents.shape), state.real[rows], notes)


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
    config, put = model.config, model.put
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
        if config.decoder == "tint":
            longest = np.array([2 + max(len(event.words) for event in video) for video in ahead])
            needed = np.arange(columns) < longest[:, None]

        turn = Turn(model, columns, min(number, config.memory))
        empty = State(each[:, None], put(needed[:, :0]), [Notes(memory) for memory in memories])
        seen = model.encoder(events)[put(snippets[needed])]
        _, video_slots, turn.after_video = turn.advance(
            empty, put(tokens), put(needed), seen, False
        )
        ids = beam_search(turn, [each], beam, model.vocabulary.max_words)
        for paragraph, row in zip(paragraphs, ids.tolist(), strict=False):
            paragraph.append(model.vocabulary.decode(row))

        going = sum(len(video) > 1 for video in ahead)
        if going and config.decoder != "transformer":
            memories = _remember(turn, video_slots, ids[:going])
        if config.decoder == "mart" and (number + 1) % (config.memory + 1) == 0:
            memories = [None] * config.layers  # as in training, which cuts videos there
    return paragraphs


def _remember(turn: Turn, video_slots: Slots, ids: Tensor) -> list[Tensor | None]:
    """Run the finished sentences once more, padding included: a later, longer one reads that."""
    model, each = turn.model, torch.arange(len(ids), device=ids.device)
    text = torch.cat([torch.full_like(ids[:, :1], BOS), ids], 1)
    needed = (text != PAD) | (model.config.decoder == "tint")
    before = turn.select(turn.after_video, each, torch.zeros_like(each)[:, None])
    _, slots, state = turn.advance(before, text, needed, None, False)
    memories = []
    for layer, video, words in zip(model.layers, turn.after_video.notes, state.notes, strict=True):
        assert video.written is not None and words.written is not None
        written = torch.cat([video_slots.grid(video.written)[each], slots.grid(words.written)], 1)
        memory = None if words.memory is None else words.memory[: len(ids)]
        memories.append(layer.remember(memory, written, state.real, model.config.memory))
    return memories
