"""The three modalities of a snippet, and their fusion into one vector."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vidlex.models.vltint.config import Config
from vidlex.models.vltint.sets import HybridAttention, SetFuser
from vidlex.nn.dropout import Dropout
from vidlex.nn.linear import Linear
from vidlex.text.vocabulary import SPECIALS, Vocabulary
from vidlex.training.word_placement import scene_candidates
from vidlex.video.align import nearest, side_by_side
from vidlex.video.store import Rows

MARKS = 3  # CLS, SEP and VID, which follow the vocabulary in the word table


class Snippets(NamedTuple):
    """What the model sees of one event. A modality that is off has no columns."""

    environment: Tensor  # (snippets, width)
    detections: Tensor  # (detections, width)
    agents: Tensor  # (snippets, elements): rows of `detections`, or −1
    words: Tensor  # (snippets, elements): word ids, or −1


class Sets(NamedTuple):
    items: Tensor
    members: Tensor


def projection(features: int, config: Config) -> nn.Module:
    layers = nn.LayerNorm(features), Dropout(config.dropout), Linear(features, config.width)
    return nn.Sequential(*layers, nn.ReLU(), nn.LayerNorm(config.width))


class Encoder(nn.Module):
    lexicon: Tensor  # a vector for each candidate word, in the scene stream's space
    origin: Tensor  # of that space

    def __init__(self, config: Config, widths: Mapping[str, int], vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config, referenced = config, bool(config.environment)
        self.embedding = nn.Embedding(len(vocabulary) + MARKS, config.word_width, padding_idx=0)
        self.word = projection(config.word_width, config)
        self.attention = nn.ModuleDict()
        if config.environment:
            self.environment = projection(sum(widths[n] for n in config.environment), config)
        if config.agents:
            self.agent = projection(widths[config.agents], config)
            self.attention["agents"] = HybridAttention(config, referenced)
        if config.scene:
            self.attention["words"] = HybridAttention(config, referenced)
            shape = len(scene_candidates(vocabulary)), widths[config.scene]
            self.register_buffer("lexicon", torch.zeros(shape))
            self.register_buffer("origin", torch.zeros(shape[1]))
        self.fuser = SetFuser(config)

    def place_words(self, vectors: np.ndarray, origin: np.ndarray | float = 0.0) -> None:
        """Set each of `scene_candidates` in the space of the scene stream's frames."""
        self.lexicon.copy_(F.normalize(torch.from_numpy(vectors).float()))
        self.origin.copy_(torch.as_tensor(origin))

    def observe(self, streams: Mapping[str, Rows]) -> Snippets:
        """From each stream's rows inside one event. A snippet is a row of the first modality."""
        config, device = self.config, self.embedding.weight.device
        lead = config.environment[0] if config.environment else config.scene or config.streams[0]
        positions = streams[lead]["position"]
        times = np.unique(positions) if len(positions) else np.zeros(1)
        times = times[np.linspace(0, len(times) - 1, min(len(times), config.rows)).astype(int)]

        def frames(names: Sequence[str]) -> Tensor:
            if not names:
                return torch.empty(len(times), 0, device=device)
            rows = side_by_side([streams[name] for name in names], times)
            return torch.from_numpy(rows).to(device)

        words = torch.full((len(times), config.elements), -1, device=device)
        agents, detections = np.full(words.shape, -1), np.empty((0, 0), np.float16)
        if config.scene:
            cosines = (frames([config.scene]).float() - self.origin) @ self.lexicon.T
            best = cosines.topk(min(config.elements, cosines.shape[1])).indices
            words[:, : best.shape[1]] = best + len(SPECIALS)
        if config.agents:
            found = streams[config.agents]
            chosen = np.flatnonzero(found.get("person", np.ones(len(found["position"]))))
            detections = found["features"][chosen]
            if len(chosen):  # a snippet takes those of the nearest frame that the detector saw
                keyframes, of = np.unique(found["position"], return_inverse=True)
                for snippet, keyframe in enumerate(nearest(keyframes, times)):
                    own = np.flatnonzero(of[chosen] == keyframe)[: config.elements]
                    agents[snippet, : len(own)] = own
        table, members = (torch.from_numpy(array).to(device) for array in (detections, agents))
        return Snippets(frames(config.environment), table, members, words)

    def embed(self, ids: Tensor) -> Sets:
        """Project each distinct word once; the members point at the results."""
        distinct, places = ids.clamp_min(0).unique(return_inverse=True)
        return Sets(self.word(self.embedding(distinct)), places.where(ids >= 0, -1))

    def modalities(self, events: Sequence[Snippets]) -> tuple[Tensor | None, dict[str, Sets]]:
        """For the events' snippets end to end. A last, blank one stands for slots without video."""

        def stacked(parts: list[Tensor], blank: int) -> Tensor:
            return F.pad(torch.cat(parts), (0, 0, 0, 1), value=blank)

        environment, sets = None, {}
        if self.config.environment:
            environment = self.environment(stacked([e.environment.float() for e in events], 0))
        if self.config.agents:
            shifts = np.cumsum([0, *(len(event.detections) for event in events)]).tolist()
            members = [
                (e.agents + n).where(e.agents >= 0, -1)
                for e, n in zip(events, shifts, strict=False)
            ]
            items = self.agent(stacked([event.detections.float() for event in events], 0))
            sets["agents"] = Sets(items, stacked(members, -1))
        if self.config.scene:
            sets["words"] = self.embed(stacked([event.words for event in events], -1))
        return environment, sets

    def forward(self, events: Sequence[Snippets]) -> Tensor:
        environment, sets = self.modalities(events)
        parts = [self.attention[name](*group, environment) for name, group in sets.items()]
        if environment is not None:
            parts.insert(0, environment)
        return self.fuser.together(*parts)

    @torch.no_grad()
    def selected(self, event: Snippets) -> dict[str, Tensor]:
        """The event's `agents` and `words`, with −1 for those that hard attention drops."""
        environment, sets = self.modalities([event])
        attention: Mapping[str, HybridAttention] = self.attention  # type: ignore[assignment]
        kept = {name: attention[name].select(*sets[name], environment)[:-1] >= 0 for name in sets}
        return {name: getattr(event, name).where(mask, -1) for name, mask in kept.items()}
