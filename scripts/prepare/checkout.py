"""Copies of a git revision and of the working tree. The repository is only ever read."""

import os
import shutil
import subprocess
from pathlib import Path

from .errors import BadInput

SUBMODULE_MODE = "160000"


def git(folder: Path, *arguments: str, index: Path | None = None) -> str:
    variables = {"GIT_OPTIONAL_LOCKS": "0"} | ({"GIT_INDEX_FILE": str(index)} if index else {})
    # A split index would be written into the repository, and a sparse one would leave files out.
    plain = ["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"]
    plain += ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"]
    done = subprocess.run(
        ["git", *plain, *arguments], cwd=folder, env=os.environ | variables, capture_output=True
    )
    if done.returncode:
        raise BadInput(f"git {arguments[0]}: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout).removesuffix("\n")


def _listed(top: Path, *options: str, index: Path | None = None) -> list[str]:
    return git(top, "ls-files", "-z", *options, index=index).split("\0")[:-1]


def find_top() -> Path:
    if not shutil.which("git"):
        raise BadInput("--base needs git: install it")
    try:
        return Path(git(Path.cwd(), "rev-parse", "--show-toplevel"))
    except BadInput as error:
        raise BadInput(f"--base must be run inside a git working tree ({error})") from None


def find_commit(top: Path, revision: str) -> str:
    try:
        return git(top, "rev-parse", "--verify", "--end-of-options", revision + "^{commit}")
    except BadInput:
        raise BadInput(
            f"git has no revision {revision} here; in a shallow clone, fetch it first"
        ) from None


def forget_hook_variables() -> None:
    """A git hook's variables would lead git in a submodule, or in a build, to this repository."""
    for name in git(Path.cwd(), "rev-parse", "--local-env-vars").split():
        if not name.startswith("GIT_CONFIG"):
            os.environ.pop(name, None)


def is_environment(path: Path) -> bool:
    return (path / "pyvenv.cfg").exists() or (path / "conda-meta").exists()


class WorkingTree:
    """Paths in its lists are relative to `top`."""

    def __init__(self, top: Path) -> None:
        self.top = top
        ignored = _listed(top, "--others", "--ignored", "--exclude-standard", "--directory")
        self.ignored = [Path(name) for name in ignored]
        files = [Path(name) for name in _listed(top, "--cached", "--others", "--exclude-standard")]
        folders = {*self.ignored, *(file.parent for file in files)}
        self.environments = [folder for folder in folders if is_environment(top / folder)]
        self.files = [f for f in files if self.owns(top / f) and "__pycache__" not in f.parts]

    def owns(self, path: Path) -> bool:
        """Whether a file is the project's own, and not one of a venv that is kept inside it."""
        if not path.is_relative_to(self.top):
            return False
        relative = path.relative_to(self.top)
        if any(map(relative.is_relative_to, self.environments)):
            return False
        # Such as .tox/py311, inside a folder that is ignored as a whole.
        inside_ignored = "site-packages" in relative.parts or "bin" in relative.parts
        return not (inside_ignored and any(is_environment(self.top / p) for p in relative.parents))

    def copy(self, side: Path) -> None:
        side.mkdir(parents=True, exist_ok=True)
        for file in self.files:
            source = self.top / file
            if source.is_dir() and not source.is_symlink():
                if (source / ".git").exists():
                    WorkingTree(source).copy(side / file)
            elif os.path.lexists(source):
                (side / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, side / file, follow_symlinks=False)

    def copy_generated(self, side: Path) -> None:
        """Gives a side the ignored modules, such as _version.py. What a compiler made is left out,
        since it would hide a change to its source, and so are venvs, which a side could alter."""
        for path in (path for path in self.ignored if path.suffix == ".py"):
            if (side / path).parent.is_dir() and not os.path.lexists(side / path):
                shutil.copy(self.top / path, side / path)

    def folders(self) -> list[Path]:
        """Those that hold its files or their bytecode, as absolute paths."""
        parents = {self.top / file.parent for file in self.files}
        return [f for parent in parents for f in (parent, parent / "__pycache__") if f.is_dir()]

    def source_of(self, opened: Path) -> Path:
        file = opened.relative_to(self.top)
        is_bytecode = file.parent.name == "__pycache__"
        return file.parents[1] / f"{file.name.partition('.')[0]}.py" if is_bytecode else file


def copy_revision(top: Path, commit: str, side: Path, index: Path) -> None:
    side.mkdir(parents=True, exist_ok=True)
    index.unlink(missing_ok=True)
    git(top, "read-tree", commit, index=index)
    git(top, "checkout-index", "--all", f"--prefix={side}/", index=index)
    for line in _listed(top, "--stage", index=index):
        fields, _, name = line.partition("\t")
        mode, submodule_commit, _ = fields.split()
        if mode == SUBMODULE_MODE and (top / name / ".git").exists():
            copy_revision(top / name, submodule_commit, side / name, index)
