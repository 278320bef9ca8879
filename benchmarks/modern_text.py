"""Clean today's English for training: `python benchmarks/modern_text.py CLONES OUTPUT`.

CLONES holds the repositories that benchmarks/README.md lists. OUTPUT gets a file for each source, with a paragraph or a
turn a line, cased and punctuated, without markup, repeats, or any sentence that is used for measuring or as an example.
"""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from measuring import REPOSITORY, SHARED

from hierdecode.io.files import read_lines, write_text
from hierdecode.text.sentences import split_sentences

LONGEST_STOCK_PHRASE = 5  # words; a longer sentence that recurs is a copy or a template
LONGEST_WIKIPEDIA_SENTENCE = 150  # characters; longer ones are unlike speech
SHARED_SOURCES = (
    "common-voice", "tatoeba", "self-dialogue", "synthetic-persona-chat", "casino", "ami-icsi-meetings", "taskmaster",
    "star", "hwu64", "banking77", "clinc150",
)  # fmt: skip
_MARKUP = re.compile(r"[][{}<>|\\_=*`~^#]|://|www\.")
_ALL_BUT_LETTERS_AND_DIGITS = bytes(code for code in range(256) if not bytes([code]).isalnum())


def reserved_sentences() -> list[str]:
    """Those of the dev sets, the examples and the cases."""
    references = [*SHARED.glob("speech/*.ref.txt"), SHARED / "recognisers" / "bci.ref.txt"]
    others = [
        *SHARED.glob("speech/field/*.txt"),
        *SHARED.glob("cases/*/*.txt"),
        *REPOSITORY.glob("examples/data/*.txt"),
    ]
    others += REPOSITORY.glob("benchmarks/*.txt")
    lines = [line.rpartition("\t")[2] for path in references for line in read_lines(path)]
    for path in others:
        text = path.read_text("utf-8", errors="replace")
        lines += [*(line.rpartition("\t")[2] for line in text.splitlines()), text]
    return [sentence for line in lines for sentence in (line, *split_sentences(line))]


def cleaned(paragraphs: Iterable[str], reserved: set[bytes]) -> Iterator[str]:
    seen: set[int] = set()
    for paragraph in paragraphs:
        kept = []
        for sentence in split_sentences(paragraph):
            key = _key(sentence)
            if key and key not in reserved and hash(key) not in seen and not _MARKUP.search(sentence):
                kept.append(sentence)
                if sentence.count(" ") >= LONGEST_STOCK_PHRASE:
                    seen.add(hash(key))
        if kept:
            yield " ".join(kept)


def _key(sentence: str) -> bytes:
    return sentence.encode(errors="replace").lower().translate(None, _ALL_BUT_LETTERS_AND_DIGITS)


def podcasts(text: str) -> Iterator[str]:
    for line in text.splitlines():
        if not line.startswith(("**Break", "#")):
            line = re.sub(r"\[([^][]*)\]\([^)]*\)", r"\1", line)
            yield re.sub(r"^\*\*[^*]*\*\*:?|\\?\[[^][]*\]|[*_`]", "", line).replace(" - ", " — ")


def briefings(text: str) -> Iterator[str]:
    for paragraph in re.split(r"\n\s*\n", text.split("\n---\n", 1)[-1]):
        line = re.sub(r"\([^()]*\)|\\?\[[^][]*\]|[*_\\]", "", " ".join(paragraph.split()))
        line = re.sub(r"^(?:Q:? |[A-Z][A-Z .’'-]+: )", "", line).strip()
        if line.endswith((".", "?", "!", "”")) and not line.isupper():
            yield line


def hearings(text: str) -> Iterator[str]:
    for line in text.splitlines():
        line = re.sub(r"^\*\*[^*]*\*\*:|\([^()]*\)", "", line).strip()
        if line[:1].isupper() and line.endswith((".", "?", "!")) and not re.search(r"[A-Z]{3}\d{5}", line):
            yield line.replace(" -- ", " — ")


def wikipedia(text: str) -> Iterator[str]:
    for line in text.splitlines():
        sentences = split_sentences(re.sub(r" \([^()]*\)", "", line))
        yield " ".join(
            sentence
            for sentence in sentences
            if 25 < len(sentence) <= LONGEST_WIKIPEDIA_SENTENCE
            and re.fullmatch(r"[A-Z][\w ,'\"%$.-]*[a-z\d]\"?\.\"?", sentence)
            and " ," not in sentence
        )


def british_conversation(text: str) -> Iterator[str]:
    for turn in re.findall(r"^\*[^:]*:(.*(?:\n[ \t].*)*)", text, re.MULTILINE):
        line = re.sub(r"•[\d_]*•|[()]|\b(?:[Ee]rm?|[Mm]m|[Mm]hm)\b[,.]?", "", turn)
        yield re.sub(r"\bcos\b", "because", line)


def topical_chat(text: str) -> Iterator[str]:
    return (turn["message"] for chat in json.loads(text).values() for turn in chat["content"])


def chitchat(text: str) -> Iterator[str]:
    return (message["text"] for chat in json.loads(text).values() for turn in chat["messages"] for message in turn)


SOURCES: dict[str, tuple[Callable[[str], Iterator[str]], list[str]]] = {
    "chitchat": (chitchat, ["chitchat-dataset/chitchat_dataset/dataset.json"]),
    "topical-chat": (topical_chat, ["Topical-Chat/conversations/*_*.json"]),
    "cabnc": (british_conversation, ["CABNC/data/cabnc_chat-v0.1/**/*.cha"]),
    "podcasts": (podcasts, ["transcripts/*/*.md"]),
    "briefings": (briefings, ["wh-briefings/press-briefings/**/*.md", "wh-briefings/*remarks/**/*.md"]),
    "hearings": (hearings, ["uk-covid19-inquiry/module-*/20*.rst", "pohi/*/20*.rst"]),
    "wikipedia": (wikipedia, ["wikiVisual/text/*/wiki_*"]),
}


def paragraphs_of(source: str, clones: Path) -> Iterator[str]:
    if source in SHARED_SOURCES:
        for line in read_lines(SHARED / "text" / f"{source}.txt.bz2"):
            yield re.sub(r"(?<=\w) (?=(?:'(?:s|m|d|re|ve|ll)|n't)\b)", "", line)  # the meetings have "it 's"
        return
    read, patterns = SOURCES[source]
    for pattern in patterns:
        if not (paths := sorted(clones.glob(pattern))):
            sys.exit(f"{clones} has no {pattern}")
        for path in paths:
            yield from read(path.read_text("utf-8", errors="replace"))


def main(clones: Path, output: Path) -> None:
    reserved = set(map(_key, reserved_sentences()))
    output.mkdir(parents=True, exist_ok=True)
    for source in (*SHARED_SOURCES, *SOURCES):
        if not (path := output / f"{source}.txt").exists():
            with write_text(path) as stream:
                stream.writelines(f"{line}\n" for line in cleaned(paragraphs_of(source, clones), reserved))
            print(source, flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
