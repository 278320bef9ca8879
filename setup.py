"""What pyproject.toml cannot say: the compiled modules, and the data folders that ship inside the package."""

import os
import sysconfig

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
FLAGS = [] if os.name == "nt" else ["-g0"]  # debug symbols slow the build and swell the wheel
if sysconfig.get_platform().endswith("x86_64"):
    FLAGS.append("-mpopcnt")  # every processor since 2008 has it, and NumPy needs it too
RUNTIME = "hierdecode._cython"  # Cython's support code; a copy in each module would be most of the build
MODULES = [
    Extension("*", ["hierdecode/**/*.pyx"], language="c++", extra_compile_args=FLAGS),
    Extension(RUNTIME, [], extra_compile_args=FLAGS),
]
JOBS = min(os.cpu_count() or 1, 8)

if __name__ == "__main__":  # on some systems, Cython's worker processes import this file
    setup(
        packages=[*find_packages(include=["hierdecode*"]), *DATA_PACKAGES],
        package_dir={"hierdecode": "hierdecode", **DATA_PACKAGES},
        include_package_data=False,
        ext_modules=cythonize(
            MODULES,
            compiler_directives=DIRECTIVES,
            build_dir="build",
            nthreads=JOBS,
            shared_utility_qualified_name=RUNTIME,
        ),
        options={"build_ext": {"parallel": JOBS}},
    )
