"""Drawing captions from a model's own distribution."""

import torch
from torch import Tensor

from vidlex.decoding.interface import BANNED, Decoder
from vidlex.text.vocabulary import BOS, EOS, PAD


@torch.no_grad()
def sample[State](
    model: Decoder[State], start: State, greedy: Tensor, max_words: int, temperature: float = 1.0
) -> Tensor:
    """(clips, n, max_words + 1) ids padded with PAD.

    Those marked in the (clips, n) mask `greedy` take the likeliest word instead. A caption that
    runs out of room has no EOS.
    """
    clips, each = greedy.shape
    greedy = greedy.flatten()
    live = torch.arange(clips * each, device=greedy.device)
    captions = live.new_full((len(live), max_words + 1), PAD)
    # Each caption becomes a clip of its own, so that it can leave the batch when it ends.
    state = model.select(start, live // each, torch.zeros_like(live)[:, None])
    tokens = torch.full_like(live, BOS)
    for position in range(max_words + 1):
        logits, state = model.step(tokens[:, None], state)
        logits = logits[:, 0].float() / temperature
        logits[:, BANNED] = -torch.inf
        # One random number a caption; torch.multinomial draws one for every word.
        ceilings = logits.softmax(-1).cumsum(-1)
        draws = (1 - torch.rand_like(ceilings[:, -1:])) * ceilings[:, -1:]
        tokens = torch.searchsorted(ceilings, draws)[:, 0].clamp(max=logits.shape[1] - 1)
        picked = greedy[live].nonzero()[:, 0]
        tokens[picked] = logits[picked].max(-1).indices
        captions[live, position] = tokens

        going = (tokens != EOS).nonzero()[:, 0]
        if not len(going):
            break
        if len(going) < len(live):
            live, tokens = live[going], tokens[going]
            state = model.select(state, going, torch.zeros_like(going)[:, None])
    return captions.unflatten(0, (clips, each))
