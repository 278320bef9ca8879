"""What everything that draws itself shares: a Graphviz picture that shows in Jupyter and writes itself."""

from pathlib import Path
from typing import Any

import graphviz

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import STANDARD_STREAM, format_suffix, write_bytes

_DOT_SUFFIXES = (".dot", ".gv")
_PICTURE_SUFFIXES = (".svg", ".png", ".pdf")
_LONGEST_LABEL = 500
_NO_DOT = (
    "pictures need Graphviz's `dot` program; install it (apt install graphviz, brew install graphviz), "
    "or write DOT text to a .dot file"
)


def literal(text: str) -> str:
    """A label that shows `text` as it is: never as HTML, an entity or an escape. Newlines break the line."""
    if len(text) > _LONGEST_LABEL:
        text = text[:_LONGEST_LABEL] + "…"
    shown = "".join(char if char.isprintable() or char == "\n" else "\ufffd" for char in text)
    return graphviz.nohtml(graphviz.escape(shown.replace("&", "&amp;")).replace("\n", r"\n"))


def names_diagram(path: Path) -> bool:
    return format_suffix(path) in _DOT_SUFFIXES + _PICTURE_SUFFIXES


class Diagram:
    def __init__(self, graph: graphviz.Digraph):
        self.graph = graph

    @property
    def source(self) -> str:
        """The DOT text."""
        return self.graph.source

    def render(self, picture_format: str = "svg") -> bytes:
        try:
            return self.graph.pipe(format=picture_format, quiet=True)
        except graphviz.ExecutableNotFound:
            raise HierdecodeError(_NO_DOT) from None
        except graphviz.CalledProcessError as error:
            reason = (error.stderr or b"").decode(errors="replace").strip()[:200]
            raise HierdecodeError(f"Graphviz failed ({reason}); draw less, or write DOT text to a .dot file") from None

    def write(self, path: Path | str) -> None:
        """Write DOT text (.dot, .gv, or `-` for standard output) or a picture (.svg, .png, .pdf)."""
        path = Path(path)
        suffix = format_suffix(path)
        if path == STANDARD_STREAM or suffix in _DOT_SUFFIXES:
            content = self.source.encode()
        elif suffix in _PICTURE_SUFFIXES:
            content = self.render(suffix[1:])
        else:
            raise HierdecodeError("not a diagram's name; end it in .svg, .png, .pdf or .dot", path)
        with write_bytes(path) as stream:
            stream.write(content)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        try:
            return {"image/svg+xml": self.render().decode()}
        except HierdecodeError as error:
            return {"text/plain": f"// {error}\n{self.source}"}
