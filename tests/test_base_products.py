"""`check --base` where the command would go without something that only an installer provides."""

import pytest
from projects import HUNGRY, MEMORY, commit, install, make_venv, repository, write


@pytest.fixture
def gate(sanitized, tmp_path):
    def run(*options, status, command="-m tool", python=tmp_path / "venv/bin/python"):
        arguments = ["check", *MEMORY, "--base", "HEAD", *options, f"{python} {command}"]
        return sanitized(*arguments, status=status).stderr

    return run


@pytest.fixture
def packages(tmp_path):
    return make_venv(tmp_path / "venv")


ASKING = [
    "import importlib.util\nimportlib.util.find_spec('rich')",
    "import importlib.metadata as m\ntry: m.version('rich')\nexcept ImportError: pass",
]


@pytest.mark.parametrize("tool", ASKING)
def test_a_new_requirement_that_the_command_asks_about_is_refused(sanitized, gate, packages, tool):
    top = repository(sanitized, {"tool.py": tool, "requirements.txt": ""})
    write(top, {"requirements.txt": "unused"})
    gate(status=0)
    write(top, {"requirements.txt": "rich>=13"})
    assert "rich" in gate(status=2)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_script_s_inline_requirements_count(sanitized, gate, packages, ending):
    install(packages, "dep", {"dep.py": ""})
    script = '# /// script\n# dependencies = [\n#   "dep=={}",\n# ]\n# ///\nimport dep\n'
    script = script.replace("\n", ending)
    top = repository(sanitized, {"tool.py": script.format("1.0")})
    write(top, {"tool.py": script.format("1.0") + "dep = 2"})
    gate(status=0)
    write(top, {"tool.py": script.format("2.0")})
    assert "tool.py changes the dependency dep" in gate(status=2)


@pytest.mark.parametrize(
    "setup",
    [
        'setup(name="tool", entry_points="""\n  [tool.plugins]\n  a = tool.{}\n""")',
        'found = ["a = tool.{}:main"]\nsetup(name="tool", entry_points=dict(plugins=found))',
    ],
)
def test_entry_points_in_any_form_of_setup_py(sanitized, gate, packages, setup):
    install(packages, "tool", {}, {"entry_points.txt": ""})
    tool = "import importlib.metadata as m\nm.entry_points(group='tool.plugins')"
    top = repository(sanitized, {"tool.py": tool, "setup.py": setup.format("light")})
    write(top, {"setup.py": setup.format("heavy")})
    assert "entry points" in gate(status=2)


USES = {
    "messages.mo": "import os\ntry: open(os.path.dirname(__file__) + '/messages.mo')\n",
    "_table.py": "try: from . import _table\n",
    "conversions.py": "try: from . import conversions\n",
}


@pytest.mark.parametrize("product", USES)
def test_sources_do_not_stand_in_for_a_package_that_has_more(sanitized, gate, packages, product):
    main = USES[product] + "except (ImportError, OSError): pass\n"
    files = {"tool/__init__.py": "", "tool/__main__.py": main}
    install(packages, "tool", files | {f"tool/{product}": ""})
    top = repository(sanitized, {f"src/{name}": text for name, text in files.items()})
    write(top, {"src/tool/__main__.py": f"{main}else: {HUNGRY}"})
    assert f"{product}, which is built from the project" in gate(status=2)


BUILD = """python3 -m venv --without-pip .venv
site=$(echo .venv/lib/*/site-packages)
cp -r tool $site
{}
cd $site && mkdir tool-1.dist-info && ls tool/* >tool-1.dist-info/RECORD
"""


def test_the_working_folder_does_not_hide_what_the_build_installed(sanitized, gate):
    main = f"try: from . import _table\nexcept ImportError: {HUNGRY}"
    top = repository(sanitized, {"tool/__init__.py": "", "tool/__main__.py": main})
    commit(top, {"build.sh": BUILD.format("touch $site/tool/_table.py")})
    write(top, {"build.sh": BUILD.format("")})
    build = ["--build", "sh build.sh"]
    assert "with -I before -m" in gate(*build, python="python3", status=2)
    gate(*build, python="python3", command="-I -m tool", status=1)
