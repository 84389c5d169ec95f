"""Running spaCy on words that are already split."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import batched
from typing import Any

from vidlex.core.errors import VidlexError
from vidlex.core.progress import progress

SPACY_MODEL = "en_core_web_sm"


@cache
def _pipeline(without: tuple[str, ...]) -> Any:
    import spacy

    try:
        return spacy.load(SPACY_MODEL, exclude=["ner", "senter", *without])
    except OSError:
        raise VidlexError(
            f"Parsing captions needs spaCy's {SPACY_MODEL} (conda-forge: "
            f"spacy-model-{SPACY_MODEL})."
        ) from None


def analyse(sentences: Sequence[Sequence[str]], *without: str) -> Iterator[Any]:
    """A spaCy document for each sentence, which is never split in two."""
    for batch in progress(list(batched(sentences, 1000)), "Parsing", "k"):
        from spacy.tokens import Doc

        nlp = _pipeline(without)
        starts = ([n == 0 for n in range(len(words))] for words in batch)
        pairs = zip(batch, starts, strict=True)
        yield from nlp.pipe(
            (Doc(nlp.vocab, list(words), sent_starts=s) for words, s in pairs), batch_size=128
        )
