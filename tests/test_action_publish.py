"""The Action's mode publish."""

from pathlib import Path

import pytest
from actions import RECORD, Project, act, store
from support import write_result


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_publish_survives_a_bad_file_but_needs_a_good_one(project, tmp_path):
    (tmp_path / "cut.json").write_text('{"format": "startb')
    store(project.checkout(), tmp_path / "cut.json")
    assert "site" not in act(project.checkout(), status=2, mode="publish").outputs

    act(project.checkout(), **RECORD | {"command": "true recorded-earlier"})
    job = act(project.checkout(), mode="publish", title="Title of $HOME")
    page = (Path(job.outputs["site"]) / "index.html").read_text()
    assert "Title of $HOME" in page and "recorded-earlier" in page
    assert "truncated" in job.log and "::warning" in job.log


def test_each_attempt_deploys_an_artifact_of_its_own(project, tmp_path):
    arms = [{"name": "a", "samples": {"wall_ns": [1]}}]
    store(project.checkout(), write_result(tmp_path / "r.json", arms))
    names = set()
    for attempt in "1", "1", "2":
        job = act(project.checkout(), env={"GITHUB_RUN_ATTEMPT": attempt}, mode="publish")
        uploaded = job.used["actions/upload-pages-artifact"]
        assert uploaded["path"] == job.outputs["site"]
        assert uploaded["name"] == job.used["actions/deploy-pages"]["artifact_name"]
        names.add(uploaded["name"])
    assert len(names) == 3
    assert act(project.checkout(), mode="publish", deploy="false").used == {}
