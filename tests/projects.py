"""Small projects for tests: files, repositories and installed distributions."""

import subprocess

from support import SYSTEM_PYTHON

# A gate and a change whose verdict does not depend on timing.
MEMORY = ["--max", "none", "--gate", "peak_rss_bytes=50%"]
HUNGRY = "data = b'x' * 50_000_000"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        if text.startswith("#!"):
            (folder / name).chmod(0o755)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True)


def commit(folder, files):
    """Commits `files`, or with none all that has changed."""
    write(folder, files)
    git(folder, "add", *(files or ["-A"]))
    git(folder, "commit", "-qm", "more")


def repository(startbench, files):
    """Makes one with these files in its first commit, and has `startbench` run in it."""
    top = startbench.folder = startbench.folder / "project"
    top.mkdir()
    git(top, "init", "-q")
    commit(top, files)
    return top


def make_venv(folder):
    subprocess.run([SYSTEM_PYTHON, "-m", "venv", "--without-pip", folder], check=True)
    return next(folder.glob("lib/*/site-packages"))


def site_packages(project):
    return next(project.glob(".venv/lib/*/site-packages"))


def install(packages, name, files, metadata=None):
    """As an installer would leave a distribution."""
    record = "".join(f"{file},,\n" for file in files)
    about = {"METADATA": f"Name: {name}\nVersion: 1.0\n", "RECORD": record} | (metadata or {})
    write(packages, files | {f"{name}-1.0.dist-info/{key}": text for key, text in about.items()})
