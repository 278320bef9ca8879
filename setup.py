"""What pyproject.toml cannot say: the compiled modules, and the data folders that ship inside the package."""

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

DATA_PACKAGES = {"hierdecode.models": "models", "hierdecode.lexicons": "lexicons"}
# Arrays are validated before they reach compiled code, which then runs unchecked.
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
}

setup(
    packages=[*find_packages(include=["hierdecode*"]), *DATA_PACKAGES],
    package_dir={"hierdecode": "hierdecode", **DATA_PACKAGES},
    include_package_data=False,
    ext_modules=cythonize(
        Extension("*", ["hierdecode/**/*.pyx"], language="c++"), compiler_directives=DIRECTIVES, build_dir="build"
    ),
)
