"""The edits of `advise`, as text."""

import ast
import subprocess
import sysconfig
from pathlib import Path

import pytest

from scripts.advise import bindings, garbage, moving
from scripts.advise.editor import Editor, diff
from scripts.advise.marks import Coverage
from scripts.advise.source import Source

NOTHING_RAN = Coverage(0, [])


def deferrable(source):
    assessed = [(each, moving.assess(source, NOTHING_RAN, each)) for each in bindings.find(source)]
    return [each for each, how in assessed if how and not how.blocker and each.is_used()]


def deferred(source, chosen):
    editor = Editor(source)
    moving.edit(editor, NOTHING_RAN, chosen, has_typing=True)
    return editor.edited()


def source_of(tmp_path, text):
    (tmp_path / "m.py").write_text(text)
    return Source(tmp_path / "m.py", "p.m")


CASES = {
    "after the docstring, and above a comment": (
        'import os\n\nimport big\n\n\ndef f():\n    """Doc."""\n    # Why.\n    big.x()\n',
        'import os\n\n\ndef f():\n    """Doc."""\n    import big\n\n    # Why.\n    big.x()\n',
    ),
    "one name of a list, in tabs": (
        "from .a import (\n\tbig,\n\tsmall,\n)\nsmall()\ndef f():\n\tbig()\n",
        "from .a import (\n\tsmall,\n)\nsmall()\ndef f():\n\tfrom .a import big\n\n\tbig()\n",
    ),
    "not where it is shadowed": (
        "import big\n\n\ndef f(big):\n    big()\n\n\ndef g():\n    big()\n",
        "def f(big):\n    big()\n\n\ndef g():\n    import big\n\n    big()\n",
    ),
    "beside a local import of the same package": (
        "import big.a\n\n\ndef f():\n    import big.b\n\n    big.a.x()\n",
        "def f():\n    import big.b\n\n    import big.a\n\n    big.a.x()\n",
    ),
    "an annotation is quoted": (
        "from typing import Any\n\nimport big\n\n\ndef f(a: big.T | None):\n    pass\n",
        "from typing import TYPE_CHECKING, Any\n\nif TYPE_CHECKING:\n    import big\n\n\n"
        'def f(a: "big.T | None"):\n    pass\n',
    ),
    "into a block that exists": (
        "from __future__ import annotations\nimport typing as t\nimport big\n"
        "if t.TYPE_CHECKING:\n    import a\ndef f(x: big.T): ...\n",
        "from __future__ import annotations\nimport typing as t\n"
        "if t.TYPE_CHECKING:\n    import a\n    import big\ndef f(x: big.T): ...\n",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_an_import_moves(tmp_path, case):
    source = source_of(tmp_path, CASES[case][0])
    chosen = [each for each in deferrable(source) if each.name == "big"]
    assert deferred(source, chosen).decode() == CASES[case][1]


@pytest.mark.parametrize(
    "use",
    [
        "def f(a=big.X):\n    pass",
        "@big.wrap\ndef f():\n    pass",
        "class C:\n    x = big.X",
        "f = lambda: big.X",
        "def f(): return big.X",
        "@command\ndef f(a: big.T):\n    pass",
        "class C(Model):\n    x: 'big.T'",
        "@dataclass\nclass C:\n    x: big.T",
        "def f():\n    run(big.X, **locals())",
    ],
)
def test_a_use_that_keeps_an_import(tmp_path, use):
    assert not deferrable(source_of(tmp_path, f"import big\n{use}\n"))


def test_collection_is_paused_around_the_imports(tmp_path):
    source = source_of(tmp_path, '"""Doc."""\n\nimport a\nimport b\n\n\ndef f():\n    pass\n')
    editor, (run,) = Editor(source), garbage.places(source, NOTHING_RAN)
    garbage.begin(editor, run)
    garbage.end(editor, run)
    text = editor.edited().decode()
    assert "gc.disable()\n\nimport a\nimport b\n\nif _collecting:\n" in text
    assert text.endswith("        gc.freeze()\n\n\ndef f():\n    pass\n")


class WithoutImports(ast.NodeTransformer):
    """Leaves what deferring must not change."""

    def visit(self, node):
        if isinstance(node, ast.Import | ast.ImportFrom):
            return None
        if isinstance(node, ast.If) and "TYPE_CHECKING" in ast.dump(node.test):
            return None
        vars(node).update({key: None for key in ("annotation", "returns") if hasattr(node, key)})
        return self.generic_visit(node)


def test_real_modules_change_in_nothing_but_their_imports(tmp_path):
    library, changed = Path(sysconfig.get_path("stdlib")), 0
    for path in sorted([*library.glob("asyncio/*.py"), *library.glob("[a-h]*.py")]):
        source = Source(path, path.stem)
        edited = deferred(source, deferrable(source))
        trees = [WithoutImports().visit(ast.parse(data)) for data in (source.data, edited)]
        assert ast.dump(trees[0]) == ast.dump(trees[1]), path
        (tmp_path / "m.py").write_bytes(source.data)
        if patch := diff(b"m.py", source.data, edited):
            subprocess.run(["git", "apply"], input=patch, cwd=tmp_path, check=True)
            assert (tmp_path / "m.py").read_bytes() == edited
            changed += 1
    assert changed > 40
