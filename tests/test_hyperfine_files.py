"""The files that hyperfine writes, read as results."""

import json

import pytest
from support import measure_with, times


@pytest.mark.parametrize("source", ["system", "conda-forge"])
def test_show_reads_real_hyperfine(sanitized, tools, tmp_path, source):
    hyperfine = "hyperfine" if source == "system" else tools / "hyperfine"
    real = measure_with(hyperfine, tmp_path / "h.json", "-i", "true", "true x", "false")
    summary = sanitized.json("show", "h.json")
    assert [arm["status"] for arm in summary["arms"]] == ["ok", "ok", "failed"]
    for arm, entry in zip(summary["arms"][:2], real, strict=False):
        assert (arm["name"], list(arm["metrics"])) == (entry["command"], ["wall_ns"])
        assert arm["metrics"]["wall_ns"]["median"] == pytest.approx(entry["median"] * 1e9, abs=1)
    assert [each["paired"] for each in summary["comparisons"]] == [False]
    assert "unpaired" in sanitized("show", "h.json").stdout


def write_schema_2(path, unit="second", version=2):
    def entry(words, median_ms, exit_code=0, **keys):
        runs = [
            {
                "time_wall_clock": {"value": ns / 1e9, "unit": unit},
                "time_user": {"value": 0.001, "unit": "second"},
                "memory_peak_resident": {"value": 4096.0, "unit": "byte"},
                "exit_code": exit_code,
            }
            for ns in times(median_ms)
        ]
        return {"command": words, "measurements": runs, "summary": {}, **keys}

    results = [entry("a", 10), entry("b -x", 15, name="b"), entry("c", 1, exit_code=None)]
    path.write_text(json.dumps({"schema_version": version, "results": results}))
    return path


def test_show_reads_hyperfine_2(sanitized, tmp_path):
    summary = sanitized.json("show", write_schema_2(tmp_path / "h.json"))
    statuses = {arm["name"]: arm["status"] for arm in summary["arms"]}
    assert statuses == {"a": "ok", "b": "ok", "c": "failed"}
    (comparison,) = summary["comparisons"]
    assert (comparison["ratio"], comparison["paired"]) == (1.5, False)


@pytest.mark.parametrize(
    ("change", "cause"), [({"unit": "fortnight"}, "fortnight"), ({"version": 3}, "schema 3")]
)
def test_show_refuses_what_it_would_misread(sanitized, tmp_path, change, cause):
    path = write_schema_2(tmp_path / "h.json", **change)
    assert cause in sanitized("show", path, status=2).stderr
