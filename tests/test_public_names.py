"""Every type of ours that a documented call takes or returns can be imported from the package."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import hierdecode

MANUAL = "".join(page.read_text("utf-8") for page in (Path(__file__).parents[1] / "docs").rglob("*.md"))
DOCUMENTED = set(re.findall(r"\w+(?=\()|(?<=`)\w+(?=`)", MANUAL)) - {"__init__"}


def calls_of(name, value):
    if not inspect.isclass(value):
        return [value]
    members = [member for attribute, member in vars(value).items() if attribute in DOCUMENTED]
    return members + [value.__init__] * bool(re.search(rf"\b{name}\(", MANUAL))


def types_named_by(call):
    for attribute in ("fget", "func", "__func__"):
        call = getattr(call, attribute, call)
    return re.findall(r"\b[A-Z]\w+", str(inspect.get_annotations(call))) if inspect.isfunction(call) else []


def test_documented_calls_name_only_public_types():
    public = {name: getattr(hierdecode, name) for name in hierdecode.__all__}
    modules = [module for name, module in sys.modules.items() if name.startswith("hierdecode.")]
    classes = [each for module in modules for each in vars(module).values() if inspect.isclass(each)]
    private = {each.__name__ for each in classes if each.__module__.startswith("hierdecode.")} - {*public, "Path"}
    named = {(name, kind) for name in public for call in calls_of(name, public[name]) for kind in types_named_by(call)}
    assert ("Decoder", "Result") in named
    assert not ", ".join(f"{kind} (in {name})" for name, kind in named if kind in private)


WITHOUT_EXTRAS = """
import pydoc, sys

class Missing:
    def find_spec(self, name, *_):
        if name in ("torch", "transformers", "kenlm", "dask", "distributed"):
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, Missing())
import hierdecode
from hierdecode import *
assert "NeuralLanguageModel" in pydoc.render_doc(hierdecode)
try:
    NeuralLanguageModel("gpt2")
except HierdecodeError as error:
    print(error)
"""


def test_every_public_name_imports_without_the_extras():
    done = subprocess.run([sys.executable, "-c", WITHOUT_EXTRAS], capture_output=True, text=True)
    assert "[neural]" in done.stdout, done.stderr
