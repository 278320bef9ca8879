"""Folders of outputs. The user did not name their files, so none is changed without leave."""

from pathlib import Path, PurePath
from urllib.parse import quote

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import write_bytes, writing
from hierdecode.io.reads import OWN_INPUT, was_read

_LONGEST_STEM = 200


def holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def add_file(path: Path, data: bytes, overwrite: bool) -> None:
    with writing(path):
        if holds(path, data):
            return
        if was_read(path):
            raise HierdecodeError(OWN_INPUT, path)
        if path.exists() and not overwrite:
            raise HierdecodeError(
                "is there already, with other contents; name another folder, or add --overwrite", path
            )
        path.parent.mkdir(parents=True, exist_ok=True)
        with write_bytes(path) as stream:
            stream.write(data)


class FileNames:
    """A distinct file inside one folder for each of users' ids, whatever they hold."""

    def __init__(self, folder: Path):
        self._folder = folder
        self._uses: dict[str, int] = {}
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)

    def path_for(self, name: str | PurePath, suffix: str) -> Path:
        """A relative path, which comes from a real file's name, is kept as it is."""
        if isinstance(name, PurePath) and name.name and not name.anchor and ".." not in name.parts:
            stem = name.as_posix()
        else:
            stem = quote(str(name), safe="", errors="replace")[:_LONGEST_STEM]
            stem = "%2E" + stem[1:] if stem.startswith(".") else stem
        # Ids may repeat, or differ only in case, which some file systems ignore.
        uses = self._uses[stem.lower()] = self._uses.get(stem.lower(), 0) + 1
        return self._folder / f"{stem}{suffix}" if uses == 1 else self.path_for(PurePath(f"{stem}+{uses}"), suffix)
