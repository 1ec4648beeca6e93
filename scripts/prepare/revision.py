"""Prepares `check --base`: one command, in a copy of a revision and a copy of the working tree.

Both sides are fresh copies with paths of one length and fresh bytecode. Each is then run once to
prove that it runs its own code; where that cannot be arranged, the check is refused.
"""

import filecmp
import os
import shlex
import shutil
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from . import checkout, process
from .errors import BadInput, name_some
from .observe import Command, Observation, observe
from .opened import opened_under
from .request import Json, Places

BUILD_TIMEOUT_S = 7200
PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


@dataclass(frozen=True)
class Request(Places):
    revision: str
    name: str
    command: list[str]
    variables: list[str]
    build: str
    scratch: str
    timeout_s: float


class Side:
    def __init__(
        self, label: str, root: Path, tree: checkout.WorkingTree, request: Request
    ) -> None:
        self.label, self.root, self.tree, self.request = label, root, tree, request
        self.directory = root / Path.cwd().relative_to(tree.top)
        self.used: set[Path] = set()

    def _moved(self, word: str) -> str:
        """Points an absolute path into the working tree at this side."""
        before, top, after = word.partition(str(self.tree.top))
        if not top or after[:1] not in ("", "/", ":"):
            return word
        return before + str(self.root) + after if self.tree.owns(Path(top + after)) else word

    def _command(self) -> Command:
        program, *arguments = self.request.command
        found = shutil.which(program) if "/" not in program else None
        if found and self.tree.owns(Path(os.path.abspath(found))):
            program = os.path.abspath(found)
        elif "/" in program and not self.tree.owns(Path(os.path.abspath(program))):
            program = os.path.abspath(program)
        variables = dict(self._moved(each).split("=", 1) for each in self.request.variables)
        return Command([*map(self._moved, [program, *arguments])], variables, True, self.directory)

    def build(self) -> None:
        self.directory.mkdir(parents=True, exist_ok=True)
        self.tree.share_generated(self.root)
        if self.request.build:
            process.progress(f"building {self.label}")
            command = shlex.split(self.request.build)
            done = process.run(command, timeout_s=BUILD_TIMEOUT_S, directory=self.directory)
            if done.status != 0:
                raise BadInput(f"in {self.label}, --build {done.failure()}")

    def _observe(self, command: Command) -> Observation:
        try:
            with opened_under(self.root) as self.used:
                return observe(command, self.request.probe_for_loader, self.request.timeout_s, True)
        except (FileNotFoundError, PermissionError) as error:
            raise BadInput(
                f"cannot run {command.arguments[0]} in {self.label}: {error.strerror}. Files that "
                "git ignores are not copied: if a build makes it, name that with --build"
            ) from None

    def _project_root_of(self, installed: Path) -> Path | None:
        """Where the project keeps a top-level package of which `installed` is part of a copy."""
        parts = installed.parts
        cut = next((i for i, p in enumerate(parts) if p in ("site-packages", "dist-packages")), 0)
        if not cut or len(parts) < cut + 2:
            return None
        for root in self.source_roots:
            if (self.tree.top / root).joinpath(*parts[cut + 1 :]).is_file():
                return root
        return None

    @cached_property
    def source_roots(self) -> list[Path]:
        projects = {Path(), *(f.parent for f in self.tree.files if f.name in PROJECT_FILES)}
        return [project / folder for project in sorted(projects) for folder in ("", "src", "lib")]

    def _strays(self, seen: Observation) -> dict[str, Path]:
        """The project's modules that came from outside this side, each with its search folder."""
        strays = {}
        for arrival in seen.arrivals:
            file = Path(os.path.realpath(arrival.file))
            if not arrival.file.startswith("/") or file.is_relative_to(self.root.parent):
                continue
            if self.tree.owns(file):
                depth = arrival.name.count(".") + file.name.startswith("__init__.")
                folders = file.relative_to(self.tree.top).parents
                strays[arrival.name] = folders[min(depth, len(folders) - 1)]
            elif (root := self._project_root_of(file)) is not None:
                strays[arrival.name] = root
        return strays

    def prove(self) -> Command:
        command = self._command()
        seen = self._observe(command)
        if strays := self._strays(seen):  # an editable install, or an installed copy
            folders = [str(self.root / root) for root in dict.fromkeys(strays.values())]
            path = ":".join(filter(None, [*folders, command.environment.get("PYTHONPATH")]))
            command = replace(command, environment=command.environment | {"PYTHONPATH": path})
            seen = self._observe(command)
        if strays := self._strays(seen):
            raise BadInput(
                f"both sides would run the same code: in {self.label}, {name_some(list(strays))} "
                "would still come from the working tree or an installed copy. Drop -I and -E so "
                "that PYTHONPATH can redirect them, or install each side with --build"
            )
        if seen.finished.status != 0:
            raise BadInput(f"in {self.label}, the command {seen.finished.failure()}")
        self._check_use()
        self._compile(seen)
        return command

    def _check_use(self) -> None:
        if not self.used:
            raise BadInput(
                f"both sides would run the same code: {self.request.command[0]} reads no file of "
                "the checkout. Name the project's own script or module, or give --build"
            )
        folders = {file.parent for file in self.used}
        stale = [str(p) for p in self.tree.ignored if p.suffix == ".so" and p.parent in folders]
        if stale and not self.request.build:
            raise BadInput(f"{name_some(stale)} must be compiled for each side: give --build")

    def _compile(self, seen: Observation) -> None:
        files = [str(self.root / file) for file in self.used if file.suffix == ".py"]
        if files and Path(seen.executable).name.startswith("python"):
            listing = self.root.parent / "listing"
            listing.write_text("\n".join(files))
            options = ["-I", "-B", "-m", "compileall", "-q", "-o", str(seen.optimize)]
            process.run([seen.executable, *options, "-i", str(listing)], timeout_s=BUILD_TIMEOUT_S)


def _arm(name: str, command: Command) -> Json:
    return {
        "name": name,
        "status": "ok",
        "command": command.arguments,
        "environment": command.environment,
        "inherits_environment": True,
        "directory": str(command.directory),
    }


def answer(request: Request) -> Json:
    top, scratch = checkout.find_top(), Path(request.scratch).resolve()
    commit = checkout.find_commit(top, request.revision)
    tree = checkout.WorkingTree(top)
    old = Side(request.revision, scratch / "old", tree, request)
    new = Side("the working tree's copy", scratch / "new", tree, request)
    checkout.copy_revision(top, commit, old.root, scratch / "index")
    tree.copy(new.root)
    old.build()
    new.build()
    arms = [_arm(f"{request.name} (base)", old.prove()), _arm(request.name, new.prove())]
    used = [str(file) for file in old.used | new.used]
    same, _, _ = filecmp.cmpfiles(old.root, new.root, used, shallow=False)
    unchanged = f"None of the {len(used)} files that the command reads from the checkout differs."
    return {
        "format": "startbench",
        "version": 1,
        "labels": {"base_commit": commit},
        "notes": [unchanged] if len(same) == len(used) else [],
        "arms": arms,
    }
