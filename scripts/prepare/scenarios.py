"""Scenarios: reads their files, and says how each is started on an interpreter."""

import ast
import importlib.util
import io
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from . import process
from .cache import Cache
from .errors import BadInput
from .interpreters import Interpreter

SHIPPED = Path(__file__).resolve().parents[2] / "scenarios"
MAX_FILE_BYTES = 16 << 20
MAX_HEADER_LENGTH = 4096
# Linux takes no longer argument.
MAX_COMMAND_BYTES = (128 << 10) - 1
HEADER = re.compile(r"\s*#\s*startbench\s*:(.*)", re.IGNORECASE)
CHOICES: dict[str, list[str]] = {
    "launch": ["script", "module", "command"],
    "default": ["no", "yes"],
    "options": [],
}
FIXED_ENVIRONMENT = {"LANG": "C.UTF-8", "PATH": "/usr/bin:/bin"}
MODULE_NAME = "startbench_scenario"


@dataclass(frozen=True)
class Start:
    """How a scenario is started on one interpreter."""

    executable: Path
    arguments: list[str]
    environment: dict[str, str]
    inherits_environment: bool


@dataclass(frozen=True)
class Scenario:
    name: str
    description: str
    file: Path | None = None
    shipped: bool = False
    options: list[str] = field(default_factory=list)
    launch: str = "script"
    default: bool = False

    def start(self, python: Interpreter, cache: Cache) -> Start:
        # -B, and the variable for child processes, keep Python from writing into an installation.
        if self.shipped:
            module = self.file if self.launch == "module" else None
            arguments = ["-I", "-B", *self._arguments(python)]
            environment = FIXED_ENVIRONMENT | python.environment
            return Start(empty_venv(python, cache, module), arguments, environment, False)
        environment = {"PYTHONDONTWRITEBYTECODE": "1"} | python.environment
        if self.file and self.launch == "module":
            environment["PYTHONPATH"] = str(self.file.parent)
        return Start(python.executable, ["-B", *self._arguments(python)], environment, True)

    def _arguments(self, python: Interpreter) -> list[str]:
        if not self.file:
            return _with_entry_point(self.options, python)
        if self.launch == "module":
            return [*self.options, "-m", MODULE_NAME if self.shipped else self.file.stem]
        if self.launch == "command":
            return [*self.options, "-c", _command_text(self.file)]
        return [*self.options, str(self.file)]


def _command_text(file: Path) -> str:
    try:
        text = importlib.util.decode_source(file.read_bytes())
        size = len(text.encode())
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise BadInput(f"{file} cannot be decoded ({error}): save it as UTF-8") from None
    if "\0" in text:
        raise BadInput(f"{file} holds a NUL byte, which Python source cannot")
    if size > MAX_COMMAND_BYTES:
        raise BadInput(f"{file} is too long for -c: use launch = script")
    return text


def _with_entry_point(arguments: list[str], python: Interpreter) -> list[str]:
    """Lets `black --version` stand for the console script beside each interpreter."""
    program = arguments[0]
    script = python.executable.parent / program
    if program.startswith("-") or os.path.isfile(program):
        return arguments
    if script.is_file():
        return [str(script), *arguments[1:]]
    if not os.path.isdir(program):
        raise BadInput(f"no program {program}, here or in {script.parent}")
    return arguments


def empty_venv(python: Interpreter, cache: Cache, module: Path | None) -> Path:
    """The executable of a venv whose site-packages holds nothing, or only `module`."""
    source = module.read_bytes() if module else None

    def fill(venv: Path) -> None:
        installed_name = f"python3.{python.minor}{'t' * python.free_threaded}"
        library = installed_name if python.build_folder else python.stdlib.name
        packages = venv / "lib" / library / "site-packages"
        packages.mkdir(parents=True)
        (venv / "bin").mkdir()
        (venv / "bin" / "python").symlink_to(python.real)
        (venv / "pyvenv.cfg").write_text(
            f"home = {python.base_folder}\ninclude-system-site-packages = false\n", encoding="utf-8"
        )
        if source is not None:
            (file := packages / f"{MODULE_NAME}.py").write_bytes(source)
            command = [str(python.real), "-I", "-S", "-B", "-m", "py_compile", str(file)]
            done = process.run(command, timeout_s=60, environment=os.environ | python.environment)
            if done.status != 0:
                raise BadInput(f"cannot write bytecode in the cache: {done.failure()}")

    entry = cache.path("venvs", python.identity, python.real, source)
    return cache.folder(entry, fill) / "bin" / "python"


def parse_header(text: str, where: str) -> dict[str, str]:
    """Reads the `# startbench: key = value` lines of a scenario file."""
    settings: dict[str, str] = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if not (match := HEADER.match(line)):
            continue
        key, equals, value = (part.strip() for part in match[1].partition("="))
        key, place = key.lower(), f"{where}, line {number}"
        if len(line) > MAX_HEADER_LENGTH:
            raise BadInput(f"{place}: it is longer than the limit of {MAX_HEADER_LENGTH} letters")
        if not equals or key not in CHOICES:
            raise BadInput(f"{place}: expected KEY = VALUE, where KEY is {', '.join(CHOICES)}")
        if key in settings:
            raise BadInput(f"{place}: {key} is set twice")
        if CHOICES[key] and (value := value.partition("#")[0].strip().lower()) not in CHOICES[key]:
            raise BadInput(f"{place}: {key} is {value!r}; use {' or '.join(CHOICES[key])}")
        settings[key] = value
    return settings


def _words_before_comment(text: str) -> Iterator[str]:
    """As in a shell, # begins a comment only at the start of a word; to shlex it does anywhere."""
    stream = io.StringIO(text)
    lexer = shlex.shlex(stream, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    while not text[stream.tell() :].lstrip().startswith("#"):
        if (word := lexer.get_token()) is None:
            return
        yield word


def _split_options(text: str, where: str) -> list[str]:
    try:
        options = list(_words_before_comment(text))
    except ValueError as error:
        raise BadInput(f"{where}: options: {error}") from None
    if (options and not options[0].startswith("-")) or "\0" in text:
        raise BadInput(f"{where}: options are python's own, such as -S, not {text!r}")
    return options


def load(file: Path, shipped: bool = False) -> Scenario:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise BadInput(f"{file} is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        text = file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise BadInput(f"cannot read {file}: {error.strerror}") from None
    settings = parse_header(text, str(file))
    return Scenario(
        name=file.stem,
        description=(ast.get_docstring(ast.parse(text)) or "") if shipped else file.name,
        file=Path(os.path.abspath(file)),
        shipped=shipped,
        options=_split_options(settings.get("options", ""), str(file)),
        launch=settings.get("launch", "script"),
        default=settings.get("default") == "yes",
    )


def from_arguments(arguments: list[str]) -> Scenario:
    """The user's program, named after its module or script."""
    words = iter(arguments)
    for word in words:
        if word in ("-X", "-W"):
            next(words, None)
        elif match := re.fullmatch(r"-[A-Za-z]*?([cm])(.*)", word, re.DOTALL):
            if word[1] not in "XW":
                name = "command" if match[1] == "c" else match[2] or next(words, "")
                return Scenario(name, shlex.join(arguments), options=arguments)
        elif not word.startswith("-"):
            return Scenario(Path(word).stem, shlex.join(arguments), options=arguments)
    raise BadInput("the arguments after -- name no program: give a script, -m MODULE or -c CODE")


def choose(texts: list[str], arguments: list[str]) -> list[Scenario]:
    shipped = {file.stem: load(file, True) for file in sorted(SHIPPED.glob("*.py"))}
    chosen: list[Scenario] = []
    for text in dict.fromkeys(texts):
        name = text.strip().lower()
        if name == "all":
            chosen += shipped.values()
        elif name in shipped:
            chosen.append(shipped[name])
        elif not os.path.isfile(text):
            raise BadInput(f"unknown scenario {text}: give a file, all, or {', '.join(shipped)}")
        else:
            file = Path(text)
            chosen.append(shipped[file.stem] if file.resolve().parent == SHIPPED else load(file))
    if arguments:
        chosen.append(from_arguments(arguments))
    return chosen or [scenario for scenario in shipped.values() if scenario.default]
