"""Reading JSGF, the JSpeech Grammar Format, into rules."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import read_text, source_name
from hierdecode.language.grammar.expansions import (
    MAX_NESTING,
    Choice,
    Expansion,
    Reference,
    Repeat,
    RuleKey,
    Rules,
    Series,
    Tagged,
    phrase,
)
from hierdecode.text.normalise import language_code

_SUFFIXES = (".gram", ".jsgf", ".jgram")
MAX_CHARACTERS = 2_000_000
MAX_FILES = 100
_LOCALE = r"(?i)#JSGF[ \t]+V[^\s;]+[ \t]+[^\s;]+[ \t]+([a-z]{2,3}(?:[-_][a-z\d]{2,8})*)[ \t]*;"

_SYNTAX = r"""
start: HEADER? ("grammar" WORD ";")? (imported | rule)*
imported: "import" RULE ";"
rule: [PUBLIC] RULE "=" choice ";"
choice: series ("|" series)*
series: [WEIGHT] item+
item: (WORD | QUOTED | RULE | "(" choice ")" | optional) (REPEAT | TAG)*
optional: "[" choice "]"

HEADER.2: /#JSGF[^;\n]*;?/i
PUBLIC: "public"
RULE: /<[^<>\n]+>/
WORD: /[^\s;=|*+<>()\[\]{}\/"]+/
QUOTED: /"(?:\\.|[^"\\\n])*"/
WEIGHT: /\/[^\/*\n]+\//
REPEAT: "*" | "+"
TAG: /\{(?:\\.|[^}\\])*\}/s
%ignore /\s+/
%ignore /\/\/[^\n]*/
%ignore /\/\*.*?\*\//s
"""


def read_jsgf(path: Path, text: str, language: str | None = None) -> Rules:
    """The file's public rules are the sentences. `import <other.rule>;` reads other.gram from the same folder."""
    reader = _Reader(path.parent)
    main = reader.add(path, text)
    language = language or main.language
    expansions = {}
    for file in reader.files:  # grows as imports are met
        with located(source_name(file.path)):
            scope = _Scope(reader.visible_in(file), file.language or language)
            for name, rule in file.rules.items():
                expansions[file.key(name)] = _expansion(rule.children[2], scope, 0)
    if not main.public:
        raise HierdecodeError("has no public rule; write `public` before the rule for whole sentences")
    return Rules(Choice(tuple((1.0, Reference(main.key(name))) for name in main.public)), expansions, language)


@dataclass(frozen=True, eq=False)
class _File:
    path: Path
    name: str
    language: str | None  # the header's locale
    imports: list[Token]
    rules: dict[str, Tree]
    public: list[str]

    def key(self, rule: str) -> RuleKey:
        return str(self.path), rule


@dataclass(frozen=True)
class _Scope:
    visible: dict[str, set[RuleKey]]
    language: str | None


class _Reader:
    def __init__(self, folder: Path):
        self.files: list[_File] = []
        self._folder = folder
        self._parser = Lark(_SYNTAX, parser="lalr")

    def add(self, path: Path, text: str) -> _File:
        with located(source_name(path)):
            parts: list[Any] = self._parse(text).children
            names = [part for part in parts if isinstance(part, Token) and part.type == "WORD"]
            locale = re.search(_LOCALE, text)
            language = language_code(locale[1]) if locale else None
            file = _File(path, str(names[0]) if names else path.stem, language, [], {}, [])
            for part in parts:
                if getattr(part, "data", None) == "imported":
                    file.imports.extend(part.children)
                elif not isinstance(part, Token):
                    public, token, _ = part.children
                    if (name := _name(token)) in file.rules or name in ("NULL", "VOID"):
                        raise HierdecodeError(f"{token} is already defined; rename one", None, token.line)
                    file.rules[name] = part
                    file.public.extend([name] if public else [])
        self.files.append(file)
        return file

    def visible_in(self, file: _File) -> dict[str, set[RuleKey]]:
        """The rules that each name may mean. A file's own rules hide imported ones."""
        visible: dict[str, set[RuleKey]] = {}
        for token in file.imports:
            with located(None, token.line):
                grammar, _, wanted = _name(token).rpartition(".")
                other = self._exporting(grammar, wanted)
            for rule in other.public if wanted == "*" else [wanted]:
                for name in _spellings(grammar, rule):
                    visible.setdefault(name, set()).add(other.key(rule))
        visible |= {name: {file.key(rule)} for rule in file.rules for name in _spellings(file.name, rule)}
        atoms = (item.children[0] for tree in file.rules.values() for item in tree.find_data("item"))
        for atom in atoms:  # a fully qualified name needs no import
            if isinstance(atom, Token) and atom.type == "RULE" and "." in atom and _name(atom) not in visible:
                grammar, _, wanted = _name(atom).rpartition(".")
                with located(None, atom.line):
                    visible[_name(atom)] = {self._exporting(grammar, wanted).key(wanted)}
        return visible

    def _exporting(self, grammar: str, rule: str) -> _File:
        file = self._imported(grammar)
        if rule != "*" and rule not in file.public:
            raise HierdecodeError(f"{file.path.name} has no public rule <{rule}>; check the name")
        return file

    def _imported(self, grammar: str) -> _File:
        if not re.fullmatch(r"[\w$-]{1,100}(\.[\w$-]{1,100}){0,20}", grammar):
            raise HierdecodeError("an import names a grammar and a rule; write it as <grammar.rule> or <grammar.*>")
        stems = (grammar.replace(".", "/"), grammar, grammar.rpartition(".")[2])
        paths = (self._folder / f"{stem}{suffix}" for stem in stems for suffix in _SUFFIXES)
        if (path := next(filter(Path.is_file, paths), None)) is None:
            raise HierdecodeError(f"uses the grammar {grammar}; put {stems[2]}.gram in the same folder")
        if len(self.files) > MAX_FILES:
            raise HierdecodeError(f"imports over {MAX_FILES} files; join some")
        return next((file for file in self.files if file.path == path), None) or self.add(path, read_text(path))

    def _parse(self, text: str) -> Tree:
        if len(text) > MAX_CHARACTERS:
            raise HierdecodeError(f"a JSGF file may have {MAX_CHARACTERS:,} characters; use a list of phrases")
        try:
            return self._parser.parse(text)
        except UnexpectedInput as error:
            if isinstance(error, UnexpectedCharacters):
                found = repr(error.char)
            else:
                has_token = isinstance(error, UnexpectedToken) and error.token
                found = repr(error.token[:40]) if has_token else "the end of the file"  # type: ignore[attr-defined]
            problem = f"JSGF does not allow {found} here; check the brackets, and that each rule ends in a semicolon"
            raise HierdecodeError(problem, None, max(error.line, 1)) from None


def _name(token: Token) -> str:
    return token[1:-1].strip()


def _spellings(grammar: str, rule: str) -> tuple[str, str, str]:
    return rule, f"{grammar}.{rule}", f"{grammar.rpartition('.')[2]}.{rule}"


def _expansion(node: Tree | Token, scope: _Scope, depth: int) -> Expansion:
    if isinstance(node, Token):
        with located(None, node.line):
            return _reference(node, scope.visible) if node.type == "RULE" else phrase(node, scope.language)
    if node.data == "optional":
        return Choice(((1.0, _expansion(node.children[0], scope, depth)), (1.0, Series(()))))
    if depth > MAX_NESTING:
        raise HierdecodeError(f"brackets nest over {MAX_NESTING} deep; flatten the rule")
    options = []
    for series in node.children:
        children: list[Any] = series.children
        weight, *items = children
        parts: list[Expansion] = []
        run: list[str] = []  # plain words are read together, since "St." and "$5" depend on their neighbours
        for item, following in zip(items, [*items[1:], None], strict=True):
            atom, *marks = item.children
            if _is_plain_word(item):
                run.append(atom.strip('"'))
                if not marks and following and _is_plain_word(following):
                    continue
            part = phrase(" ".join(run), scope.language) if run else _expansion(atom, scope, depth + 1)
            parts.append(_marked(part, marks))
            run = []
        options.append((_weight(weight), Series(tuple(parts))))
    return Choice(tuple(options))


def _is_plain_word(item: Tree) -> bool:
    atom, *marks = item.children
    return getattr(atom, "type", None) in ("WORD", "QUOTED") and "*" not in marks and "+" not in marks


def _marked(part: Expansion, marks: list[Token]) -> Expansion:
    for mark in marks:
        if mark.type == "TAG":
            part = Tagged(part, re.sub(r"\\([}\\])", r"\1", mark[1:-1]).strip())
        elif isinstance(part, Repeat):
            part = Repeat(part.part, part.may_be_absent or mark == "*")
        else:
            part = Repeat(part, may_be_absent=mark == "*")
    return part


def _reference(token: Token, visible: dict[str, set[RuleKey]]) -> Expansion:
    name = _name(token)
    if name in ("NULL", "VOID"):
        return Series(()) if name == "NULL" else Choice(())
    if name not in visible:
        raise HierdecodeError(f"the rule {token} is not defined; define or import it")
    if len(visible[name]) > 1:
        raise HierdecodeError(f"{token} is imported from several grammars; write it as <grammar.{name}>")
    return Reference(*visible[name])


def _weight(token: Token | None) -> float:
    if token is None:
        return 1.0
    try:
        weight = float(token[1:-1].strip().rstrip("fF"))
    except ValueError:
        weight = math.nan
    if not 0 <= weight < 1e30:
        raise HierdecodeError(f"{token} is no weight; write a number of 0 or more, as in /2.5/", None, token.line)
    return weight
