"""Fixtures for all tests, and the closing line."""

from pathlib import Path

import pytest
from hypothesis import settings
from pages import browser
from support import CACHE, ROOT, Startbench, missing, output_of

from scripts.prepare import sources
from scripts.prepare.cache import Cache
from scripts.prepare.errors import BadInput

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture
def startbench(tmp_path):
    """Runs the product in an empty folder."""
    return Startbench(ROOT / "build" / "startbench", tmp_path)


@pytest.fixture
def sanitized(tmp_path):
    """The same, built with AddressSanitizer and UBSan."""
    return Startbench(ROOT / "build" / "sanitized" / "startbench", tmp_path)


@pytest.fixture
def browse(tmp_path):
    return browser(tmp_path)


@pytest.fixture(scope="session")
def python():
    """Gives conda-forge's interpreter of a version, fetched as the product fetches it."""

    def get(version):
        try:
            return sources.choose([f"conda:{version}"], Cache(CACHE), [])[0]
        except BadInput as error:
            return missing(str(error))

    CACHE.mkdir(exist_ok=True)
    return get


@pytest.fixture(scope="session")
def tools():
    found = output_of(ROOT / "scripts" / "tool.sh", "bench", "pyperf", "hyperfine=1.20")
    return Path(found.strip())


def pytest_unconfigure(config):
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    passed, failed, errors, skipped = (
        len(stats.get(key, [])) for key in ("passed", "failed", "error", "skipped")
    )
    print(
        f"{passed} passed, {failed + errors} failed" + (f", {skipped} skipped" if skipped else "")
    )
