"""Splits English text into tokens as the English Web Treebank does."""

import re
from functools import lru_cache

from hierdecode.text.sentences import is_abbreviation

_PREFIXES = "e|re|co|non|anti|pre|post|mid|ex|semi|multi|inter|counter|mis|sub|vice|neo|pro|de|un"
_LETTER = r"[\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff]"  # \w leaves out combining marks
_TOKEN = re.compile(
    rf"""
    (?:https?://|www\.)[^<>"]*[\w/]
    | [\w.+-]{{1,64}}@\w[\w.-]*\w
    | [:;=]-?[()DP](?!\w)
    | (?:[a-z]\.){{2,}}
    | \w{{1,63}}(?:\.\w{{1,63}}){{0,4}}\.(?:com|org|net|edu|gov|doc|xls|pdf|html?|txt|jpg)\b
    | (?:\d+-){{2,4}}\d+ | \d{{3}}-\d{{4}}\b
    | \d+(?:[.,:/]\d+)+ | \d+(?=(?:[ap]m|k|mm|cm|km|kg|lbs?|oz|mph|[mg]b)\b)
    | ['’](?:s|m|d|ll|re|ve|em|\d\ds?)\b | n['’]t\b
    | (?:can(?=not\b)|(?:gon|wan)(?=na\b)|got(?=ta\b))
    | (?:do|does|did|ca|wo|is|was|are|were|has|have|had|could|would|should|ai)(?=n['’]?t\b)
    | (?:i(?=(?:m|ve)\b)|(?:that|what|there)(?=s\b)|(?:you|they)(?=(?:re|ve)\b))
    | \w{{1,20}}(?=n['’]t\b)
    | b/c\b | w/o\b | w/(?!\w)
    | (?:(?:{_PREFIXES})-(?=[a-z]))?{_LETTER}+(?:(?:&|['’](?!(?:s|m|d|ll|re|ve)\b)){_LETTER}+)*
    | [.?!]+ | (?P<repeated>[-*=+<>~$,])(?P=repeated)* | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)


@lru_cache(1 << 16)
def chunk_tokens(chunk: str) -> tuple[str, ...]:
    """The tokens of a run of characters without spaces. Joined, they give it back."""
    tokens = [match.group() for match in _TOKEN.finditer(chunk)]
    for index in range(len(tokens) - 1, 0, -1):
        if tokens[index] == "." and tokens[index - 1][0].isalpha() and is_abbreviation(tokens[index - 1] + "."):
            tokens[index - 1] += tokens.pop(index)
    return tuple(tokens)


def sentence_tokens(chunks: list[str]) -> list[tuple[str, ...]]:
    """Each chunk's tokens. An abbreviation at the very end gives up its full stop to the sentence."""
    tokens = [chunk_tokens(chunk) for chunk in chunks]
    if tokens and is_abbreviation(last := tokens[-1][-1]):
        tokens[-1] = (*tokens[-1][:-1], last[:-1], ".")
    return tokens
