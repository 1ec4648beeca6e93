"""Prepares `check --base`: one command, in a copy of a revision and a copy of the working tree.

Both sides are fresh copies with paths of one length and fresh bytecode. Each is then run once to
prove that it runs its own code; where that cannot be arranged, the check is refused.
"""

import filecmp
import os
import shlex
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from . import checkout, process
from .errors import BadInput, name_some
from .observe import Command, Observation, observe
from .opened import opened_in
from .request import Json, Places
from .strays import Project, is_standard

BUILD_TIMEOUT_S = 7200
COMPILED = {".c", ".cc", ".cpp", ".cxx", ".f90", ".go", ".h", ".hpp", ".pxd", ".pyx", ".rs", ".zig"}
SAME_CODE = "both sides would run the same code"
OWN_VENV = "--build \"sh -c 'python3 -m venv .venv && .venv/bin/pip install .'\""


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
        # What the last run opened: in this side, and in the user's own tree.
        self.used: set[Path] = set()
        self.leaked: set[Path] = set()

    def _moved(self, word: str) -> str:
        """Points a path at this side's copy, and one that has no copy at the original."""
        if "/" in word and os.path.exists(word):
            is_here = not os.path.isabs(word) and os.path.exists(self.directory / word)
            real = Path(word).resolve()
            if self.tree.owns(real):
                return word if is_here else str(self.root / real.relative_to(self.tree.top))
            return word if is_here else os.path.abspath(word)
        before, top, after = word.partition(str(self.tree.top))
        if not top or after[:1] not in ("", "/", ":"):
            return word
        return before + str(self.root) + after if self.tree.owns(Path(top + after)) else word

    def _command(self) -> Command:
        program, *arguments = self.request.command
        found = shutil.which(program) if "/" not in program else None
        if found and self.tree.owns(Path(found).resolve()):
            program = os.path.abspath(found)
        variables = dict(self._moved(each).split("=", 1) for each in self.request.variables)
        return Command([*map(self._moved, [program, *arguments])], variables, True, self.directory)

    def build(self) -> None:
        self.directory.mkdir(parents=True, exist_ok=True)
        if not self.request.build:
            return
        process.progress(f"building {self.label}")
        try:
            command = shlex.split(self.request.build)
            done = process.run(command, timeout_s=BUILD_TIMEOUT_S, directory=self.directory)
        except (OSError, ValueError) as error:
            raise BadInput(
                f"cannot run --build in {self.label}: {error}. Venvs and what git ignores are not "
                f"copied; a side can make its own with {OWN_VENV}"
            ) from None
        if done.status != 0:
            raise BadInput(f"in {self.label}, --build {done.failure()}")

    def _observe(self, command: Command) -> Observation:
        unwritten = command.environment | {"PYTHONDONTWRITEBYTECODE": "1"}
        folders = [Path(folder) for folder, _, _ in os.walk(self.root)]
        with opened_in(folders + self.tree.folders()) as opened:
            try:
                probe, timeout_s = self.request.probe_for_loader, self.request.timeout_s
                seen = observe(replace(command, environment=unwritten), probe, timeout_s)
            except (FileNotFoundError, PermissionError) as error:
                raise BadInput(
                    f"cannot run {self.request.command[0]} in {self.label}: {error.strerror}. "
                    "What git ignores is not copied: if a build makes it, give --build"
                ) from None
        self.used = {f.relative_to(self.root) for f in opened if f.is_relative_to(self.root)}
        self.leaked = {self.tree.source_of(f) for f in opened if not f.is_relative_to(self.root)}
        self.leaked &= set(self.tree.files)
        return replace(seen, arrivals=seen.arrivals + seen.child_arrivals)

    def _redirected(self, command: Command, project: Project) -> tuple[Command, Observation]:
        seen = self._observe(command)
        folders = [*project.modules_from_elsewhere(seen, self.root).values()]
        if not seen.arrivals:  # a Python too old for the probe
            folders += [project.search_folder(f) for f in sorted(self.leaked) if f.suffix == ".py"]
        if folders:
            ours = [str(self.root / folder) for folder in dict.fromkeys(folders)]
            path = ":".join(filter(None, [*ours, command.environment.get("PYTHONPATH")]))
            command = replace(command, environment=command.environment | {"PYTHONPATH": path})
            seen = self._observe(command)
        if leaked := self.leaked:  # unless an editor happened to open them just then
            self._observe(command)
            self.leaked &= leaked
        return command, seen

    def prove(self, project: Project, changed: list[Path]) -> Command:
        command, seen = self._redirected(self._command(), project)
        if strays := [*project.modules_from_elsewhere(seen, self.root), *map(str, self.leaked)]:
            raise BadInput(
                f"{SAME_CODE}: in {self.label}, {name_some(strays)} would still come from the "
                "working tree or an installed copy. Use relative paths, drop -I and -E so that "
                f"PYTHONPATH can redirect imports, or give each side a venv: {OWN_VENV}"
            )
        program = shutil.which(command.arguments[0]) or ""
        if copies := project.copied_scripts([program, *command.arguments, *seen.files], self.root):
            raise BadInput(f"{SAME_CODE}: {copies[0]} is an installed copy. Run the project's own")
        if seen.finished.status != 0:
            raise BadInput(f"in {self.label}, the command {seen.finished.failure()}")
        self._check_use(seen, changed)
        self._compile(seen)
        return command

    def _check_use(self, seen: Observation, changed: list[Path]) -> None:
        if not self.used:
            raise BadInput(
                f"{SAME_CODE}: {self.request.command[0]} reads no file of the checkout. Name the "
                "project's own script or module, or give --build"
            )
        folders = {file.parent for file in self.used}
        unbuilt = [p for p in self.tree.ignored if p.suffix == ".so" and p.parent in folders]
        extensions = [a for a in seen.arrivals if a.how == "extension" and not is_standard(a.name)]
        if extensions or not seen.arrivals:
            unbuilt += [
                file for file in changed if file.suffix in COMPILED and file not in self.used
            ]
        if unbuilt and not self.request.build:
            raise BadInput(
                f"{SAME_CODE} unless {name_some([*map(str, unbuilt)])} is compiled for each: give "
                "--build, or --build true if the command does not depend on it"
            )

    def _compile(self, seen: Observation) -> None:
        files = [str(self.root / file) for file in self.used if file.suffix == ".py"]
        if files and Path(seen.executable).name.startswith("python"):
            listing = self.root.parent / "listing"
            listing.write_text("\n".join(files))
            options = ["-I", "-B", "-m", "compileall", "-q", "-o", str(seen.optimize)]
            command = [seen.executable, *options, "-i", str(listing)]
            said = process.run(command, timeout_s=BUILD_TIMEOUT_S).stdout.decode(errors="replace")
            # A syntax error is let pass: the file may be one that is read and never imported.
            if problem := said.partition("\nOSError: ")[2].partition("\n")[0]:
                raise BadInput(f"cannot write bytecode for {self.label}: {problem}")


def _arm(name: str, command: Command) -> Json:
    return {
        "name": name,
        "status": "ok",
        "command": command.arguments,
        "environment": command.environment,
        "inherits_environment": True,
        "directory": str(command.directory),
    }


def _unread_change(changed: list[Path], used: set[Path], built: bool) -> list[str]:
    if built or used.intersection(changed):
        return []
    names = name_some([*map(str, changed)])
    return [
        f"Both sides run the same code: the command reads no changed file ({names or 'none is'})."
    ]


def answer(request: Request) -> Json:
    top, scratch = checkout.find_top(), Path(request.scratch).resolve()
    commit = checkout.find_commit(top, request.revision)
    checkout.forget_hook_variables()
    tree = checkout.WorkingTree(top)
    old = Side(request.revision, scratch / "old", tree, request)
    new = Side("the working tree's copy", scratch / "new", tree, request)
    checkout.copy_revision(top, commit, old.root, scratch / "index")
    tree.copy(new.root)
    tree.copy_generated(old.root)
    tree.copy_generated(new.root)
    project = Project([old.root, new.root])
    same, _, _ = filecmp.cmpfiles(old.root, new.root, project.files, shallow=False)
    changed = sorted(project.files - set(map(Path, same)))
    old.build()
    new.build()
    commands = [side.prove(project, changed) for side in (old, new)]
    return {
        "format": "startbench",
        "version": 1,
        "labels": {"base_commit": commit},
        "notes": _unread_change(changed, old.used | new.used, bool(request.build)),
        "arms": [_arm(f"{request.name} (base)", commands[0]), _arm(request.name, commands[1])],
    }
