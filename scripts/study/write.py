"""The text of each page that cites the study's results."""

from pathlib import Path
from string import Template

from .. import client, pages
from ..client import CITED, ROOT
from . import data, prose, tables
from .measure import STRATEGIES

PARAGRAPHS = "answer setting freezing_text surviving_text calibration_text diagnosis disagreement"


def _filled(text: str) -> str:
    return "\n\n".join(map(pages.paragraph, text.split("\n\n")))


def _study() -> str:
    parts = {name: _filled(getattr(prose, name)()) for name in PARAGRAPHS.split()}
    for family in ("conda", "pyenv"):
        for table in (tables.versions, tables.freezing, tables.steps):
            parts[f"{table.__name__}_{family}"] = table(family)
    parts |= {"calibration": tables.calibration(), "functions": tables.functions()}
    return Template(Path(__file__).with_name("page.md").read_text()).substitute(
        parts, others=prose.others()
    )


def _tools() -> str:
    names = [f"tools/{tool}-{start}" for tool in ("pip", "black") for start in ("warm", "cold")]

    def cell(name: str, strategy: str) -> str:
        base, arm = (data.arm(name, strategy=each) for each in ("pyc", strategy))
        return f"{data.time_ms(base):.0f} ms" if arm == base else f"{data.change(base, arm):+.1f%}"

    order = ["pyc", *(strategy for strategy in STRATEGIES if strategy != "pyc")]
    rows = [[f"`{strategy}`", *(cell(name, strategy) for name in names)] for strategy in order]
    headings = [name.removeprefix("tools/").replace("-", ", ") for name in names]
    result = data.result(names[0])
    setting = f"""The change against `pyc`, with its 95% interval, for `python -m TOOL --version` on
        conda-forge's {next(iter(result["pythons"]))} with `--linkage preload`, on
        {pages.describe_host(result)}. `make study STEPS="tools page"` measures it."""
    return f"{pages.paragraph(setting)}\n\n{pages.table(['', *headings], rows)}"


def _bench() -> str:
    shown = client.execute(
        client.STARTBENCH, "show", "--by", "python", CITED / "bench/default.json"
    )
    return f"```text\n{shown.stdout}```"


def texts() -> dict[Path, str]:
    readme, strategies = ROOT / "README.md", ROOT / "docs" / "strategies.md"
    answer = _filled(prose.answer() + " [The study](docs/study.md) has the evidence.")
    return {
        ROOT / "docs" / "study.md": _study(),
        strategies: pages.with_block(strategies.read_text(), "tools", _tools()),
        readme: pages.with_block(
            pages.with_block(readme.read_text(), "bench", _bench()), "answer", answer
        ),
    }
