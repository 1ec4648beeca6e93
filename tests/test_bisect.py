"""`bisect` on small repositories, whose steps are sleeps far above the noise."""

import json
import signal

import jsonschema
import pytest
from pages import build
from projects import commit, git, repository, snapshot, write
from support import ROOT, SYSTEM_PYTHON, wait_until

TOOL = f"{SYSTEM_PYTHON} -S tool.py"
FILES = {
    "tool.py": "import time, first, second\ntime.sleep(0.03)\n",
    "first.py": "",
    "second.py": "",
}
BROKEN = {"tool.py": "raise SystemExit(7)"}


def sleep(ms):
    return f"import time\ntime.sleep({ms / 1000})\n"


class History:
    def __init__(self, startbench, files=FILES):
        self.startbench = startbench
        self.top = repository(startbench, files)
        git(self.top, "tag", "good")

    def add(self, files):
        commit(self.top, files)
        return self.head()

    def pad(self, count, name="notes"):
        for _ in range(count):
            self.add({name: self.head()})

    def head(self):
        return git(self.top, "rev-parse", "HEAD").strip()

    def arguments(self, *options):
        return ["--max", "25%", "-o", self.top.parent / "result.json", *options, "good..", TOOL]

    def bisect(self, *options, status=1, **more):
        return self.startbench.json("bisect", *self.arguments(*options), status=status, **more)

    def text(self):
        return " ".join(self.startbench("show", self.top.parent / "result.json").stdout.split())


@pytest.fixture
def history(sanitized):
    return History(sanitized)


def commits_of(entries):
    return {entry["commit"] for entry in entries}


def test_each_step_is_named_with_its_cause_and_the_checkout_is_only_read(history):
    history.pad(3)
    first = history.add({"first.py": sleep(30)})
    history.pad(5)
    second = history.add({"second.py": sleep(60)})
    history.pad(2)
    write(history.top, {"tool.py": "an edit that is not committed"})
    before = snapshot(history.top)
    answer = history.bisect()
    assert snapshot(history.top) == before
    files = {each["commit"]: json.dumps(each["causes"][0]) for each in answer["culprits"]}
    assert files.keys() == {first, second}
    assert "first.py:2" in files[first] and "second.py:2" in files[second]
    assert all(1.25 < each["low"] <= each["ratio"] for each in answer["culprits"])
    assert answer["bisection"]["explained"] > 0.8
    stored = json.loads((history.top.parent / "result.json").read_text())
    jsonschema.validate(stored, json.loads((ROOT / "docs/result.schema.json").read_text()))
    text = history.text()
    assert text.startswith("2 steps explain") and f'{first[:10]} "more" adds' in text


def test_an_unchanged_history_has_no_culprit(history):
    history.pad(8)
    answer = history.bisect(status=0)
    assert (answer["culprits"], answer["bisection"]["comparisons"]) == ([], 1)
    assert history.text().startswith("There is no culprit")


def test_a_step_that_was_undone_is_not_charged(history):
    history.add({"first.py": sleep(40)})
    history.add({"first.py": ""})
    history.pad(4)
    lasting = history.add({"second.py": sleep(40)})
    assert commits_of(history.bisect()["culprits"]) == {lasting}


def test_a_revert_hides_no_step_and_its_commit_is_not_counted(history):
    reverted = history.add({"first.py": sleep(40)})
    history.add({"second.py": "# A note."})
    history.add({"first.py": ""})
    lasting = history.add({"second.py": sleep(40)})
    found = [(each["commit"], each["undone"]) for each in history.bisect()["culprits"]]
    assert found in ([(lasting, False)], [(lasting, False), (reverted, True)])
    assert history.text().startswith("1 step explains")


def test_a_speed_up_hides_no_step(sanitized):
    history = History(sanitized, FILES | {"tool.py": f"import first, second\n{sleep(90)}"})
    first = history.add({"first.py": sleep(70)})
    history.add({"tool.py": FILES["tool.py"]})
    history.pad(2)
    second = history.add({"second.py": sleep(60)})
    history.pad(1)
    assert commits_of(history.bisect()["culprits"]) == {first, second}
    assert "Other commits made it faster" in history.text()


def test_a_step_whose_file_was_renamed_is_still_counted(sanitized):
    history = History(sanitized, FILES | {"tool.py": f"import first, second\n{sleep(90)}"})
    history.add({"first.py": sleep(70)})
    history.add({"second.py": sleep(90)})
    history.add({"tool.py": FILES["tool.py"]})
    history.add({"third.py": sleep(70), "first.py": "import third"})
    assert [each["undone"] for each in history.bisect()["culprits"]] == [False, False]


def test_creep_is_called_creep(history):
    for number in range(1, 17):
        history.add({"first.py": sleep(2 * number)})
    answer = history.bisect()
    assert answer["culprits"] == [] and answer["bisection"]["creep"]
    assert "is slow creep" in history.text()


def test_commits_that_fail_are_stepped_over(history):
    history.pad(2)
    broken = history.add(BROKEN)
    history.add(FILES)
    culprit = history.add({"first.py": sleep(40)})
    history.pad(1)
    answer = history.bisect()
    assert commits_of(answer["culprits"]) == {culprit}
    assert set(answer["skipped"]) <= {broken}


def test_a_culprit_among_failing_commits_gives_a_range(history):
    history.pad(2)
    before = history.head()
    hidden = [history.add(BROKEN), history.add({"first.py": sleep(40)})]
    mended = history.add({"tool.py": FILES["tool.py"]})
    history.pad(3)
    answer = history.bisect()
    assert answer["culprits"] == [] and set(answer["skipped"]) == set(hidden)
    assert [(each["before"], each["commit"]) for each in answer["ranges"]] == [(before, mended)]
    assert "the 2 between them could not be measured" in history.text()


def test_a_culprit_on_a_merged_branch_is_found(history):
    git(history.top, "checkout", "-qb", "feature")
    history.pad(2, "plans")
    culprit = history.add({"first.py": sleep(40)})
    history.pad(2, "plans")
    git(history.top, "checkout", "-q", "-")
    history.pad(3)
    git(history.top, "merge", "-qm", "merge", "feature")
    merge = history.head()
    history.pad(2)
    (found,) = history.bisect()["culprits"]
    assert (found["commit"], found["merged_by"]) == (culprit, merge)


def test_a_merge_of_two_harmless_branches_is_itself_the_culprit(history):
    git(history.top, "checkout", "-qb", "feature")
    history.add({"first.py": "SLOW = True"})
    git(history.top, "checkout", "-q", "-")
    history.add({"second.py": "import first, time\nif hasattr(first, 'SLOW'): time.sleep(0.04)"})
    git(history.top, "merge", "-qm", "merge", "feature")
    assert commits_of(history.bisect()["culprits"]) == {history.head()}


def test_builds_are_cached_and_one_that_fails_is_stepped_over(sanitized, tmp_path):
    files = {"tool.py": FILES["tool.py"], "first.in": "", "second.py": "", ".gitignore": "first.py"}
    history = History(sanitized, files)
    history.pad(1)
    git(history.top, "mv", "first.in", "lost.in")
    broken = history.add({})
    git(history.top, "mv", "lost.in", "first.in")
    history.add({})
    culprit = history.add({"first.in": sleep(40)})
    log = tmp_path / "builds"
    options = ["--build", f"sh -c 'cp first.in first.py && git rev-parse HEAD >> {log}'"]
    env = {"STARTBENCH_CACHE": str(tmp_path / "cache")}
    for _ in range(2):
        answer = history.bisect(*options, env=env)
        assert commits_of(answer["culprits"]) == {culprit} and answer["skipped"] == [broken]
    built = log.read_text().split()
    assert len(built) == len(set(built))


def test_an_interrupted_search_goes_on_where_it_stopped(history, tmp_path):
    history.pad(9)
    culprit = history.add({"first.py": sleep(40)})
    history.pad(4)
    env = {"STARTBENCH_CACHE": str(tmp_path / "cache")}
    running = history.startbench.start("bisect", *history.arguments(), env=env)
    wait_until(lambda: list(tmp_path.glob("cache/**/journal/glance-*-1")))
    running.send_signal(signal.SIGINT)
    assert "Run the same command again" in " ".join(running.communicate()[0].split())
    journal = {path: path.stat().st_mtime_ns for path in tmp_path.glob("cache/**/journal/*")}
    history.bisect("--budget", "0.01", status=None, env=env)
    assert journal == {path: path.stat().st_mtime_ns for path in journal}
    assert commits_of(history.bisect(env=env)["culprits"]) == {culprit}
    assert not list(tmp_path.glob("cache/**/journal"))


def test_a_search_that_goes_on_does_not_repeat_what_is_no_longer_so(history, tmp_path):
    history.add({"first.py": "import os, time\ntime.sleep(float(os.environ['NAP']))"})
    history.pad(6)
    lasting = history.add({"second.py": sleep(60)})
    env = {"STARTBENCH_CACHE": str(tmp_path / "cache"), "NAP": "0.06"}
    runs = (history.bisect("--budget", "0.01", status=3, env=env) for _ in range(10))
    assert any(answer["culprits"] for answer in runs)
    assert commits_of(history.bisect(env=env | {"NAP": "0"})["culprits"]) == {lasting}


def test_a_budget_ends_the_search_undecided(history, tmp_path):
    history.pad(3)
    history.add({"first.py": sleep(40)})
    env = {"STARTBENCH_CACHE": str(tmp_path / "cache")}
    assert not history.bisect("--budget", "0.01", status=3, env=env)["bisection"]["finished"]


@pytest.mark.parametrize(
    ("commits", "message"),
    [
        ("good", "name the commits as GOOD..BAD"),
        ("good...HEAD", "name the commits as GOOD..BAD"),
        ("HEAD..HEAD", "are the same commit"),
        ("HEAD..good", "not an ancestor"),
        ("absent..HEAD", "absent"),
    ],
)
def test_a_bad_range_is_explained(history, commits, message):
    history.pad(1)
    assert message in history.startbench("bisect", commits, TOOL, status=2).stderr


def test_what_a_skipped_commit_printed_goes_to_the_terminal_alone(history):
    history.add({"tool.py": "raise SystemExit('hunter' + '2')"})
    history.add(FILES | {"first.py": sleep(40)})
    assert "hunter2" in history.startbench("bisect", *history.arguments(), status=1).stderr
    assert "hunter2" not in (history.top.parent / "result.json").read_text()


def test_an_end_that_fails_is_named(history):
    broken = history.add(BROKEN)
    error = history.startbench("bisect", *history.arguments(), status=2).stderr
    assert broken[:7] in error and "status 7" in error


def test_a_search_has_a_page(history, browse):
    culprit = history.add({"first.py": sleep(40)})
    history.bisect()
    html = build(history.startbench, history.top.parent / "result.json")
    shown = browse(html, address=f"#culprit/{culprit}")
    assert "1 step explains" in shown.first and "first.py:2" in shown.first
    assert "first" in [name for name, _, _ in shown.frames]


def test_a_negative_limit_demands_a_speed_up_of_the_ends(history):
    history.pad(2)
    assert history.bisect("--max", "-30%")["culprits"] == []
    assert "short of the -30.0% that is demanded" in history.text()
    history.add({"tool.py": ""})
    history.bisect("--max", "-30%", status=0)
