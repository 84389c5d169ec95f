"""Frozen sentence embeddings, of unit length."""

import zlib
from collections.abc import Callable, Sequence
from functools import cache
from itertools import batched

import numpy as np

from vidlex.core.progress import progress
from vidlex.core.vectors import unit

HASHED, HASHED_WIDTH = "hashed", 32

type Embed = Callable[[Sequence[str]], np.ndarray]

# Anchors for telling nouns apart by meaning.
_PHYSICAL = (
    "man woman child crowd chef dog bird fish car boat table bottle phone knife ball guitar shirt "
    "hand hair food onion water tree road room house mountain robot toy paper"
)
_ABSTRACT = (
    "idea time way reason kind moment story advice opinion success freedom anger joy process "
    "discussion explanation performance event activity method problem politics history quality "
    "number part experience situation competition lesson"
)


def sentence_encoder(name: str) -> Embed:
    """A model's mean token state or, for `hashed`, a sum of fixed random word vectors."""
    if name == HASHED:
        return lambda texts: unit(np.array([sum(map(_word_vector, t.split())) for t in texts]))
    import torch
    import transformers

    from vidlex.core.hub import load_frozen, loading
    from vidlex.core.revisions import revision_of

    revision = revision_of(name)
    with loading(name):
        model = load_frozen(transformers.AutoModel, name, revision)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)

    @torch.inference_mode()
    def embed(texts: Sequence[str]) -> np.ndarray:
        vectors = np.empty((len(texts), model.config.hidden_size), np.float32)
        by_length = sorted(range(len(texts)), key=lambda n: len(texts[n]))  # for little padding
        for batch in progress(list(batched(by_length, 256)), "Embedding", "batch"):
            inputs = tokenizer(
                [texts[n] for n in batch], padding=True, truncation=True, return_tensors="pt"
            ).to(model.device)
            states = model(**inputs).last_hidden_state.float()
            vectors[list(batch)] = (states * inputs["attention_mask"][..., None]).sum(1).cpu()
        return unit(vectors)

    return embed


@cache
def _word_vector(word: str) -> np.ndarray:
    return np.random.default_rng(zlib.crc32(word.encode())).normal(size=HASHED_WIDTH)


def physical(nouns: Sequence[str], embed: Embed) -> set[str]:
    """The nouns that lie nearer to their three nearest physical anchors than abstract ones."""
    vectors = embed(nouns)
    near = [
        np.sort(vectors @ embed(words.split()).T)[:, -3:].sum(1) for words in (_PHYSICAL, _ABSTRACT)
    ]
    return {noun for noun, margin in zip(nouns, near[0] - near[1], strict=True) if margin > 0}
