"""A profile on the dashboard: the flame graph, the table of modules, and their links."""

import json
import re

import pytest
from pages import DATA, build, data_of
from projects import write
from support import ROOT, SYSTEM_PYTHON

STORED = ROOT / "tests" / "stored" / "v1-why.json"
SEARCH = """const box = document.querySelector("input");
    box.value = "SS"; box.dispatchEvent(new Event("input"))"""


@pytest.fixture
def invented(startbench):
    def page(sides):
        def part(name, ms, **more):
            delta = (ms[1] or 0) - (ms[0] or 0)
            difference = {"delta_ms": delta, "low": delta - 0.1, "high": delta + 0.1}
            return {"name": name, "ms": ms[:sides]} | more | (difference if sides == 2 else {})

        modules = [
            part("tool", [1, 1]),
            part("json", [2, 1.5], parent="tool"),
            part("re", [4, 4], parent="json"),
            part("ping", [1, 1], parent="pong"),
            part("pong", [1, 1], parent="ping"),
            *[part("ssl", [None, 3], parent="tool")] * (sides - 1),
        ]
        html = build(startbench, STORED)
        data = data_of(html)
        data["details"][0]["why"] = {
            "arms": ["old", "new"][:sides],
            "total_ms": [10, 12.5][:sides],
            "phases": [part("core", [1, 1]), part("program", [9, 11.5])],
            "modules": modules,
        }
        return DATA.sub(lambda _: json.dumps(data), html)

    return page


def widths(shown):
    return {name: width for name, _, width in shown.frames}


def test_a_frame_is_as_wide_as_its_module_with_its_imports(invented, browse):
    shown = browse(invented(1))
    width = widths(shown)
    unit = width["the whole start"] / 9
    assert [width[name] / unit for name in ("tool", "json", "re")] == pytest.approx([7, 6, 4])
    assert shown.rows[:3] == ["tool", "json", "re"]
    assert shown.chart("Time by phase")["values"] == [[9, 1]]


def test_two_sides_are_ranked_by_their_change(invented, browse):
    shown = browse(invented(2))
    assert shown.rows[:2] == ["ssl", "json"]
    assert re.search(r"ssl\s+tool\s+not loaded\s+3.00 ms", shown.text)


def test_the_table_is_searched_and_sorted(invented, browse):
    html = invented(2)
    assert browse(html, action=SEARCH).rows == ["ssl"]
    by_name = browse(html, action="document.querySelector('button.sort').click()").rows
    assert by_name == ["json", "ping", "pong", "re", "ssl", "tool"]


def test_the_link_of_a_module_zooms_to_it(invented, browse):
    shown = browse(invented(1), address="#why/module/json")
    assert shown.rows == ["json", "re"]
    assert widths(shown)["json"] == widths(shown)["the whole start"]


def test_a_stored_profile_is_drawn(sanitized, browse):
    why = sanitized.json("show", STORED)["why"]
    shown = browse(build(sanitized, STORED))
    assert re.search(r"colorsys\s+pyc\s.*not loaded\s+\d", shown.text, re.DOTALL)
    largest = max(why["functions"], key=lambda group: abs(group["delta_ms"]))
    assert shown.chart("Difference by function group")["rows"][0] == largest["name"]


def test_a_module_lies_under_the_one_whose_statement_imports_it(startbench, browse, tmp_path):
    files = {
        "tool.py": "import caller",
        "caller.py": "import helper\nhelper.load()",
        "helper.py": "def load():\n    import decimal",
    }
    write(tmp_path, files)
    startbench("why", "-o", "why.json", f"{SYSTEM_PYTHON} -S tool.py")
    shown = browse(build(startbench, "why.json"))
    assert {name: parent for name, parent, _ in shown.frames}["decimal"] == "helper"
