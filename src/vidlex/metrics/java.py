"""pycocoevalcap's two Java programs, run so that they cannot hang or shift a line."""

import shutil
import subprocess
import unicodedata
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from pycocoevalcap.tokenizer.ptbtokenizer import PUNCTUATIONS, STANFORD_CORENLP_3_4_1_JAR

from vidlex.core.errors import VidlexError
from vidlex.text.tokens import one_line

# METEOR dies where numbers have a decimal comma.
_FLAGS = ["-Duser.language=en", "-Duser.country=US", "-Dfile.encoding=UTF-8", "-XX:+UseSerialGC"]
_DIVIDER = "vidlexdivider"


def require_java() -> str:
    if java := shutil.which("java"):
        return java
    raise VidlexError(
        "Caption metrics need Java, and there is no `java` on the PATH. Activate the project's "
        "environment, or install a Java runtime (conda-forge: openjdk)."
    )


def _run(name: str, arguments: list[str], lines: Sequence[str]) -> list[str]:
    """Send lines to a Java program and return as many."""
    text = "".join(f"{line}\n" for line in lines).encode()
    timeout = 300 + len(text) / 5000
    try:
        done = subprocess.run(
            [require_java(), *_FLAGS, *arguments], input=text, capture_output=True, timeout=timeout
        )
    except (subprocess.TimeoutExpired, OSError) as error:
        raise VidlexError(f"Java could not run {name}: {error}") from None
    answers = done.stdout.decode(errors="replace").split("\n")[:-1]
    if done.returncode or len(answers) != len(lines):
        raise VidlexError(
            f"Java failed to run {name} (exit status {done.returncode}, {len(answers)} answers to "
            f"{len(lines)} lines): {done.stderr.decode(errors='replace')[-500:].strip()}"
        )
    return answers


def ptb_tokenize(captions: Sequence[str]) -> dict[str, str]:
    """Each distinct English caption as PTB tokens in lower case, without punctuation."""
    distinct = list(dict.fromkeys(captions))
    # The tokenizer looks across line ends. A neutral line after each caption makes its tokens
    # independent of its neighbours, and shows if lines have shifted.
    composed = (unicodedata.normalize("NFC", one_line(caption)) for caption in distinct)
    lines = [line for caption in composed for line in (caption, _DIVIDER)]
    jar = str(files("pycocoevalcap.tokenizer") / STANFORD_CORENLP_3_4_1_JAR)
    program = ["-cp", jar, "edu.stanford.nlp.process.PTBTokenizer", "-preserveLines", "-lowerCase"]
    answers = _run("the PTB tokenizer", program, lines)
    dropped, tokenized = set(PUNCTUATIONS), {}
    for caption, answer, divider in zip(distinct, answers[::2], answers[1::2], strict=True):
        if divider.strip() != _DIVIDER:
            raise VidlexError(f"The PTB tokenizer cannot keep this caption to a line: {caption!r}")
        tokenized[caption] = " ".join(w for w in answer.rstrip().split(" ") if w not in dropped)
    return tokenized


def meteor_statistics(pairs: Sequence[tuple[str, Sequence[str]]]) -> np.ndarray:
    """METEOR 1.5's 23 counts for each tokenized candidate and its references, fit for summing."""
    lines = [
        " ||| ".join(["SCORE", *(text.replace("|||", "") for text in (*references, candidate))])
        for candidate, references in pairs
    ]
    home = files("pycocoevalcap.meteor")
    with TemporaryDirectory() as folder:
        # METEOR cannot open its paraphrases under a path that holds a space or an accent.
        table = Path(folder, "paraphrase-en.gz")
        table.symlink_to(str(home / "data" / table.name))
        program = ["-Xmx2G", "-jar", str(home / "meteor-1.5.jar"), "-", "-", "-stdio"]
        answers = _run("METEOR", [*program, "-l", "en", "-norm", "-a", str(table)], lines)
    counts = np.array([answer.split() for answer in answers], dtype=float)
    # A perfect match in one chunk is not fragmented, and adds no chunk to a corpus either.
    counts[(counts[:, 21:] == counts[:, :2]).all(1) & (counts[:, 20] == 1), 20] = 0
    return counts
