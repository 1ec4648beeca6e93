"""The text of each page that cites the study's results."""

import re
from pathlib import Path
from string import Template

from .. import client, pages
from ..client import CITED, ROOT
from . import data, prose, tables
from .measure import EXAMPLE, STRATEGIES

PARAGRAPHS = "answer setting builds_text real_text freezing_text diagnosis".split()
TABLES = "versions tools builds real freezing steps functions lazy others".split()


def _filled(text: str) -> str:
    return "\n\n".join(map(pages.paragraph, text.split("\n\n")))


def _study() -> str:
    parts = {name: _filled(getattr(prose, name)()) for name in PARAGRAPHS}
    parts |= {name: getattr(tables, name)() for name in TABLES}
    return Template(Path(__file__).with_name("page.md").read_text()).substitute(parts)


def _strategy_cells(name: str) -> dict[str, str]:
    arms = [arm["strategy"] for arm in data.stored(name)["arms"]]
    base = f"@{arms.index('pyc') + 1}"
    contrasts = [base if arm == "pyc" else f"@{i} over {base}" for i, arm in enumerate(arms, 1)]
    options = [f"--contrast={each}" for each in contrasts]
    found = client.summary("show", *options, CITED / f"{name}.json")["contrasts"]
    return {
        arm: f"{f['median'] / 1e6:.0f} ms"
        if arm == "pyc"
        else client.change(f | {"ratio": f["median"]})
        for arm, f in zip(arms, found, strict=True)
    }


def _tools() -> str:
    names = [f"tools/{tool}-{start}" for tool in ("pip", "black") for start in ("warm", "cold")]
    columns = [_strategy_cells(name) for name in names]
    order = ["pyc", *(strategy for strategy in STRATEGIES if strategy != "pyc")]
    rows = [[f"`{strategy}`", *(column[strategy] for column in columns)] for strategy in order]
    headings = [name.removeprefix("tools/").replace("-", ", ") for name in names]
    result = data.stored(names[0])
    setting = f"""The change against `pyc`, with its 95% interval, for `python -m TOOL --version` on
        conda-forge's {next(iter(result["pythons"]))}, on {pages.describe_host(result)}, with
        startbench {result["startbench"]}. `make study STEPS="strategies page"` measures it."""
    return f"{pages.paragraph(setting)}\n\n{pages.table(['', *headings], rows)}"


def _paragraphs(verb: str) -> list[str]:
    shown = client.execute(client.STARTBENCH, "show", CITED / f"example/{verb}.json")
    return shown.stdout.split("\n\n")


def _first_change(listing: str) -> str:
    """A list has a heading, and then each change with its details indented under it."""
    heading, first, *_ = re.split(r"\n(?=  \S)", listing)
    return f"{heading}\n{first}\n  ..."


def _examples() -> dict[str, str]:
    causes = _paragraphs("why")[0]
    answer, listing, *rest = _paragraphs("advise")
    together = next(each for each in rest if each.startswith("Together"))
    both = f"$ startbench why '{EXAMPLE}'\n{causes}\n\n"
    both += f"$ startbench advise --patch fast.diff '{EXAMPLE}'\n{answer}"
    return {
        "README.md": both,
        "docs/why.md": causes,
        "docs/advise.md": f"{answer}\n\n{_first_change(listing)}\n\n{together.strip()}",
    }


def texts() -> dict[Path, str]:
    found = {
        ROOT / name: pages.with_block((ROOT / name).read_text(), "example", f"```text\n{text}\n```")
        for name, text in _examples().items()
    }
    readme, strategies = ROOT / "README.md", ROOT / "docs" / "strategies.md"
    answer = _filled(prose.answer() + " [The study](docs/study.md) has the evidence.")
    return found | {
        ROOT / "docs" / "study.md": _study(),
        strategies: pages.with_block(strategies.read_text(), "tools", _tools()),
        readme: pages.with_block(found[readme], "answer", answer),
    }
