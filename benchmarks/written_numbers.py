"""Says the numbers of real text, writes them back, and counts those that changed in value or kind.

`python benchmarks/written_numbers.py [--tuning] [--show changed|words]`. The numbers are said by the code below and not
by hierdecode's normaliser, so that a fault of one direction cannot hide a fault of the other.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from measuring import SHARED
from num2words import num2words

from hierdecode.io.files import read_lines
from hierdecode.language.written.model import WrittenModel
from hierdecode.language.written.writer import Writer
from hierdecode.text.sentences import split_sentences

TUNING = ("ewt-ud-train", "clinc150", "star", "casino", "synthetic-persona-chat", "books-1")
HELD_OUT = ("ewt-ud-dev", "taskmaster", "banking77", "tatoeba", "self-dialogue", "books-2")
SMALL = "below ten"  # mostly left as words on purpose
MOST_SENTENCES = 5000  # of each text
MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
SHORT = {month[:3]: month for month in MONTHS} | {
    "sept": "september", "st": "street", "ave": "avenue", "rd": "road", "blvd": "boulevard", "lbs": "pounds",
}  # fmt: skip
TITLES = {"mr": "mister", "mrs": "missus", "dr": "doctor"}
TITLE = rf"\b(?:{'|'.join([*TITLES, *TITLES.values()])})\b"
CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro"}
AMOUNT = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+"
PIECE = re.compile(
    r"(?P<phone>(?:\b1-)?(?:\(?\d{3}\)?[-. /] ?)?\b\d{3}[-.]\d{4}\b)"
    r"|(?P<hour>\b[012]?\d):(?P<minute>[0-5]\d)(?!\d)(?::\d\d)?"
    r"|\b(?P<month>0?[1-9]|1[012])/(?P<day>[0-3]?\d)/(?=\d\d)"
    r"|(?<![\d/])(?P<over>[1-9])/(?P<under>[2-9]|10|16|32)(?![\d/])"
    r"|(?P<rank>\d{1,6})(?:st|nd|rd|th)\b|(?P<decade>\b(?:\d\d)?\d0)'?s\b"
    rf"|(?:(?P<sign>[$£€]) ?)?(?:(?P<low>{AMOUNT})(?:-| to )[$£€]?(?!\d+:|\d+(?:st|nd|rd|th)))?(?P<amount>{AMOUNT})"
    rf"(?: (?P<scale>{'|'.join(SCALES)})\b)?(?P<percent> ?%)?"
    r"|(?P<word>[^\W\d_]+(?:'[^\W\d_]+)*)"
)


class Number(NamedTuple):
    kind: str
    value: Decimal | str
    said: str


def spelt(number: int, to: str = "cardinal", with_and: bool = False) -> str:
    return " ".join(word for word in re.findall("[a-z]+", num2words(number, to=to)) if with_and or word != "and")


def one_by_one(digits: str, chance: random.Random) -> str:
    zero = chance.choice(("zero", "oh"))
    return " ".join(spelt(int(digit)) if int(digit) else zero for digit in digits)


def as_pair(high: int, low: int) -> str:
    return f"{spelt(high)} {'hundred' if not low else 'oh ' * (low < 10) + spelt(low)}"


def whole(written: str, chance: random.Random) -> str:
    digits = written.replace(",", "")
    if len(digits) > 15 or (len(digits) > 1 and digits[0] == "0") or (len(digits) > 4 and written == digits):
        return one_by_one(digits, chance)
    number = int(digits)
    ways = [spelt(number, with_and=chance.random() < 0.3)]
    if is_year(written):
        return chance.choice([spelt(number, "year"), *ways[: number >= 2000]])
    if 100 < number < 10_000 and number % 1000 and (written == digits or not number % 100):
        ways.append(as_pair(*divmod(number, 100)))
    if number > 100 and number % 10 and written == digits:
        ways.append(one_by_one(digits, chance))
    said = chance.choice(ways)
    return re.sub("^one (?=hundred|thousand|million)", chance.choice(("a ", "one ")), said)


def is_year(written: str) -> bool:
    return re.fullmatch(r"1[4-9]\d\d|20[0-4]\d", written) is not None


def amount(written: str, chance: random.Random) -> str:
    first, _, decimals = written.partition(".")
    return (
        f"{first and whole(first, chance)} point {one_by_one(decimals, chance)}" if decimals else whole(first, chance)
    )


def money(written: str, unit: str, chance: random.Random) -> str:
    first, _, cents = written.partition(".")
    value = int(first.replace(",", "") or 0)
    if len(cents) != 2 or not int(cents):
        said = amount(first or "0" if len(cents) == 2 else written, chance)
        return f"{said} {unit}{'s' * (said != 'one')}"
    head, tail = f"{spelt(value)} {unit}{'s' * (value != 1)}", spelt(int(cents))
    ways = [f"{head} and {tail} cents", f"{head} {tail}", *[as_pair(value, int(cents))] * 2 * (value < 100)]
    return chance.choice(ways) if value else f"zero point {one_by_one(cents, chance)} {unit}s"


def amounts(found: re.Match[str], chance: random.Random) -> Iterator[Number | str]:
    """One amount, or the two of a range or a score."""
    written, unit, scale = found["amount"], CURRENCIES.get(found["sign"]), found["scale"]
    value = Decimal(written.replace(",", "")) * SCALES.get(scale, 1)
    kind = "money" if unit else "percentage" if found["percent"] else "year" if is_year(written) else "number"
    if scale or (value == 500_000 and "," in written):
        said = f"{amount(written, chance)} {scale}" if scale else "half a million"
        said = chance.choice((said, said.replace("point five ", "and a half "))) + f" {unit}s" * bool(unit)
    else:
        said = money(written, unit, chance) if unit else amount(written, chance)
    if low := found["low"]:
        first, kind = amount(low, chance), "range"
        shared = re.search(" (?:hundred|thousand)$", first)
        first = first.removesuffix(shared[0]) if shared and shared[0] in said and chance.random() < 0.5 else first
        yield Number(kind, Decimal(low.replace(",", "")), first)
        yield "to" if unit or " to " in found[0] or chance.random() < 0.7 else ""
    yield Number("code" if re.fullmatch(r"0\d+", written) else kind, value, said)
    yield "percent" * bool(found["percent"])


def pieces(sentence: str, chance: random.Random) -> Iterator[Number | str]:
    last = ""
    for found in PIECE.finditer(sentence.replace("’", "'").lower()):
        if word := found["word"]:
            yield chance.choice((word, " ".join(word))) if word == "pm" else SHORT.get(word, word)
        elif found["phone"]:
            digits = re.sub(r"\D", "", found[0])
            yield Number("code", Decimal(digits), one_by_one(digits, chance))
        elif found["hour"]:
            hour, minute = int(found["hour"]), int(found["minute"])
            sharp = spelt(hour) + ("" if re.match(r" ?[ap]\.?m", found.string[found.end() :]) else " o'clock")
            yield Number("time", f"{hour}:{minute:02}", as_pair(hour, minute) if minute else sharp)
        elif found["month"]:
            yield MONTHS[int(found["month"]) - 1]
            yield Number("ordinal", Decimal(found["day"]), spelt(int(found["day"]), "ordinal"))
        elif found["over"]:
            over, under = int(found["over"]), int(found["under"])
            part = {2: "half", 4: "quarter"}.get(under) or spelt(under, "ordinal")
            yield Number("fraction", found[0], f"{'and ' * last.isdigit()}{spelt(over)} {part}{'s' * (over > 1)}")
        elif found["rank"] or (SHORT.get(last, last) in MONTHS and re.fullmatch(r"[012]?\d|3[01]", found[0])):
            day = int(found["rank"] or found[0])
            is_plain = not found["rank"] and chance.random() < 0.2
            yield Number(
                "number" if is_plain else "ordinal", Decimal(day), spelt(day, "cardinal" if is_plain else "ordinal")
            )
        elif decade := found["decade"]:
            yield Number("decade", f"{decade}s", re.sub("y$", "ie", spelt(int(decade), "year")) + "s")
        else:
            yield from amounts(found, chance)
        last = found[0]


def is_same(number: Number, token: str, after: str) -> bool:
    """A year with a comma has become a quantity. A sign may have stayed a word."""
    if ":" in token or token.endswith("s") or isinstance(number.value, str):
        return number.value in (token, f"{token}:00")
    digits = re.fullmatch(r"[$€£]?([\d,.]+)(%|st|nd|rd|th)?", token)
    if not digits or (number.kind == "ordinal") != (digits[2] not in (None, "%")):
        return False
    value = Decimal(digits[1].replace(",", "")) * SCALES.get(after, 1)
    return value == number.value and not (number.kind == "year" and "," in token)


def outcomes(writer: Writer, sentence: str) -> Iterator[tuple[Number, str, str]]:
    """Each number, whether it came back the same, as words, or changed, and the whole written sentence."""
    words, numbers = [], []
    for piece in pieces(sentence, random.Random(sentence)):
        said = (piece if isinstance(piece, str) else piece.said).split()
        numbers += [] if isinstance(piece, str) else [(piece, len(words), len(words) + len(said))]
        words += said
    tokens = writer.write(words)
    texts = [text.lower().removesuffix(".") for *_, text in tokens] + [""]
    for number, start, stop in numbers:
        own = [at for at, token in enumerate(tokens) if token.start < stop and token.stop > start]
        own = [at for at in own if re.search(r"\d", texts[at])]
        same = len(own) == 1 and is_same(number, texts[own[0]], texts[own[0] + 1])
        yield number, "same" if same else "changed" if own else "words", " ".join(texts)


def sentences(name: str, sign: str = "[0-9]") -> list[str]:
    """Distinct ones with the sign in them, but no address of a page or a mailbox."""
    if name.startswith("ewt"):
        lines = read_lines(SHARED / "tagging" / f"en_{name}.conllu.bz2")
        found = (line.removeprefix("# text = ") for line in lines if line.startswith("# text = "))
    else:
        lines = read_lines(SHARED / "text" / f"{name}.txt.bz2")
        found = (each for line in lines if re.search(sign, line) for each in split_sentences(line))
    if name.startswith("books"):  # their indexes and tables are not prose
        found = (each for each in found if 5 * len(re.findall(r"\d+", each)) <= len(each.split()))
    usable = (each for each in found if re.search(sign, each) and not re.search(r"@|://|www\.", each))
    distinct = list(dict.fromkeys(islice(usable, 20 * MOST_SENTENCES)))
    return random.Random(0).sample(distinct, min(len(distinct), MOST_SENTENCES))


def print_titles() -> None:
    """On web text, of which the model of capitals has none. A title is wanted where the writer shortened it."""
    writer, counts = Writer([WrittenModel.load()], "en"), Counter[tuple[bool, bool]]()
    for sentence in (each for name in ("ewt-ud-train", "ewt-ud-dev") for each in sentences(name, f"(?i){TITLE}")):
        forms = re.findall(r"[a-z']+", sentence.lower())
        for start, _, text in writer.write([TITLES.get(form, form) for form in forms]):
            if re.fullmatch(TITLE, forms[start]):
                counts[forms[start] in TITLES, text.lower().removesuffix(".") in TITLES] += 1
    short, full = (counts[wanted, True] + counts[wanted, False] for wanted in (True, False))
    print(f"\nShortened: {counts[True, True]} of {short} short titles, and {counts[False, True]} of {full} in full")


def print_table(heading: str, rows: dict[str, Counter[str]]) -> None:
    print(f"\n| {heading} | Numbers | Changed | Changed, % | Left as words, % |\n|---|---|---|---|---|")
    for name, counts in rows.items():
        changed, words = (100 * counts[outcome] / counts.total() for outcome in ("changed", "words"))
        print(f"| {name} | {counts.total():,} | {counts['changed']} | {changed:.2f} | {words:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="measure the texts that the rules were tuned on")
    parser.add_argument("--show", choices=("changed", "words"), help="list the numbers with this outcome")
    options, writer = parser.parse_args(), Writer([], "en")  # digits do not depend on the model of capitals and marks
    by_text, by_kind = defaultdict(Counter), defaultdict(Counter)
    for name in TUNING if options.tuning else HELD_OUT:
        for sentence in sentences(name):
            for number, outcome, written in outcomes(writer, sentence):
                is_small = number.kind in ("number", "ordinal", "range") and number.value < 10
                by_text[name][outcome] += 1
                by_kind[SMALL if is_small else number.kind][outcome] += 1
                if outcome == options.show:
                    print(name, number.kind, number.value, number.said, sentence, written, sep="\t")
    print_table("Text", {**by_text, "all": sum(by_text.values(), Counter())})
    larger = sum((counts for kind, counts in by_kind.items() if kind != SMALL), Counter())
    print_table("Kind", {**dict(sorted(by_kind.items())), "all but those below ten": larger})
    print_titles()


if __name__ == "__main__":
    main()
