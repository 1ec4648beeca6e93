"""Finds the project's code that one side of `check --base` ran from outside its own copy."""

import os
import sys
from collections import defaultdict
from pathlib import Path

from .observe import Observation

# A module in such a folder is someone else's, however it is named.
NOT_SHIPPED = {"test", "tests", "docs", "examples", "fixtures", "vendor", "_vendor", "third_party"}


class Project:
    """The files of both sides. Paths that are returned are relative to a side."""

    def __init__(self, sides: list[Path]) -> None:
        self.sides = sides
        self.files = {
            Path(folder, name).relative_to(side)
            for side in sides
            for folder, _, names in os.walk(side)
            for name in names
        }
        self.by_name: dict[str, list[Path]] = defaultdict(list)
        for file in sorted(self.files, key=lambda file: (len(file.parts), file)):
            if not NOT_SHIPPED.intersection(file.parts[:-1]):
                self.by_name[file.name].append(file)

    def search_folder(self, file: Path) -> Path:
        """The entry of sys.path under which a file of a regular package is found."""
        return next((p for p in file.parents if p / "__init__.py" not in self.files), Path())

    def _twin_folder(self, name: str, file: Path) -> Path | None:
        tail = file.parts[-name.count(".") - 1 - (file.stem == "__init__") :]
        for own in self.by_name[file.name]:
            folder = Path(*own.parts[: -len(tail)])
            if own.parts[-len(tail) :] == tail and folder / "__init__.py" not in self.files:
                return folder
        return None

    def modules_from_elsewhere(self, seen: Observation, side: Path) -> dict[str, Path]:
        """Modules that the project has too, each with the folder where the project has it: an
        editable install of any checkout, or an installed copy."""
        found: dict[str, Path] = {}
        for arrival in seen.arrivals:
            file = Path(os.path.realpath(arrival.file))
            outside = arrival.file.endswith(".py") and not file.is_relative_to(side)
            if outside and not is_standard(arrival.name):
                folder = self._twin_folder(arrival.name, file)
                found |= {} if folder is None else {arrival.name: folder}
        return found

    def copied_scripts(self, paths: list[str], side: Path) -> list[str]:
        """Those that are a script of the project's, installed with another first line."""
        return [
            path
            for path in paths
            if os.path.isfile(path) and not Path(path).resolve().is_relative_to(side)
            for own in self.by_name[Path(path).name][:1]
            if _body(Path(path)) in {_body(each / own) or None for each in self.sides}
        ]


def _body(script: Path) -> bytes:
    text = script.read_bytes() if script.is_file() else b""
    return text.partition(b"\n")[2] if text.startswith(b"#!") else b""


def is_standard(name: str) -> bool:
    return name.partition(".")[0] in sys.stdlib_module_names
