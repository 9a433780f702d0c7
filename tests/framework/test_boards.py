import csv
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import stylecontent
from helpers import cli, records, run
from stylecontent.boards import formats, ranking, statistics
from stylecontent.boards.board import Board
from stylecontent.boards.entrants import SWEEP_TOP, Entrant

NAMES = ["<script>alert(1)</script>", "=1+1", "a|b", "50%_x"]


@pytest.fixture
def write(tmp_path):
    """Write a record with chosen scores, shaped like a real one."""
    real, clock = run("experiment=synthetic", "model=trial"), iter(range(10**6))

    def record(value, scores, seed=0, to="outputs", **changes):
        made = json.loads(json.dumps(real))
        made["config"]["seed"] = seed
        made["config"]["model"]["value"] = value
        rows = [{"unit": f"u{i}", "metrics": {"relative_error": s}} for i, s in enumerate(scores)]
        made |= {"entrant": str(value), "settings": {"value": value}, "scores": rows}
        made |= {"created": float(next(clock)), "metrics": {"relative_error": 0.0}}
        made |= changes
        made["id"] = f"{value}-{seed}-{made['lineage']}-{made['board']}"
        folder = tmp_path / to / "runs" / made["id"]
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "result.json").write_text(json.dumps(made))

    return record


def board(*sources):
    (only,) = ranking.build(sources or ["outputs"]).boards
    return only


def simulated(scores):
    entrants = [
        Entrant({0: {"entrant": i}}, [], dict(enumerate(row))) for i, row in enumerate(scores)
    ]
    result = Board("", {}, "", "score", True, entrants, [], [])
    ranking.rank(result)
    return result.entrants


@pytest.mark.parametrize("units", [7, 30])
@pytest.mark.parametrize("methods", [2, 6])
@pytest.mark.parametrize("kind", ["normal", "accuracy"])
def test_intervals_cover_and_equal_methods_are_seldom_told_apart(rng, units, methods, kind):
    covered, alarms = [], []
    for _ in range(2000):
        if kind == "normal":
            scores = 0.8 + rng.normal(0, 0.1, units) + rng.normal(0, 0.03, (methods, units))
        else:
            scores = rng.binomial(66, rng.beta(8, 2, units), (methods, units)) / 66
        entrants = simulated(scores.tolist())
        covered += [e.interval[0] <= 0.8 <= e.interval[1] for e in entrants]
        alarms.append(any(e.verdict == ranking.WORSE for e in entrants))
    assert 0.92 <= np.mean(covered) <= 0.98
    assert np.mean(alarms) <= 0.06


def test_the_statistics_are_scipys(rng):
    a, b = rng.normal(size=(2, 9))
    assert statistics.paired_p(a - b) == pytest.approx(stats.ttest_rel(a, b).pvalue)
    assert statistics.interval(a) == pytest.approx(
        tuple(stats.ttest_1samp(a, 0).confidence_interval())
    )
    assert statistics.holm([0.04, 0.01, 0.03], 3) == pytest.approx([0.06, 0.03, 0.06])


def test_a_real_difference_is_found_by_pairing(write, rng):
    base = rng.uniform(size=8)
    for value, scores in enumerate(
        [base, base + 0.05 + rng.normal(0, 0.005, 8), base[::-1] + 0.01]
    ):
        write(value, scores.tolist())
    assert [e.verdict for e in board().entrants] == ["leader", ranking.SAME, ranking.WORSE]


def test_seeds_are_pooled_within_units_and_paired_where_shared(write):
    for seed in range(4):
        write(1, [1 + seed, 2 + seed], seed)
    write(2, [1.5, 2.5], 0)
    result = board()
    leader, other = result.entrants
    assert leader.units == {"u0": 2.5, "u1": 3.5} and other.difference == 0.5
    assert other.verdict == ranking.TOO_FEW and other.p_value is None
    assert any("too few units" in note for note in result.notes)


def test_a_copy_never_counts_twice_and_older_code_gives_way(write):
    write(1, [9, 9], seed=5, lineage="old")
    write(1, [1, 2])
    write(1, [1, 2], to="theirs")
    write(2, [3, 4], to="theirs")
    assert [(len(e.runs), e.mean) for e in board("outputs", "theirs").entrants] == [
        (1, 1.5),
        (1, 3.5),
    ]


def test_runs_that_cannot_be_ranked_are_listed_with_their_reason(write, tmp_path):
    write(0, [0, 0, 0], episodes="of older code")
    write(1, [1, 2, 3])
    write(2, [0, None, 0])
    write(3, [0, 0])
    write(4, [], status="failed", reason="it broke")
    write(5, [0, "0", 0])
    (tmp_path / "outputs/runs/torn").mkdir()
    (tmp_path / "outputs/runs/torn/result.json").write_text('{"format": 1, "sta')
    result = ranking.build(["outputs"])
    (only,) = result.boards
    assert [e.mean for e in only.entrants] == [2]
    assert [r.status for r in only.unranked] == ["outdated", "not finite", "incomplete", "failed"]
    assert len(result.problems) == 2 and "torn" in result.problems[1]


def test_boards_split_on_data_and_task_and_say_why(sweep):
    sweep("model=trial,mean", "task.withhold=c0,c1", "task.metric=rmse,relative_error")
    result = ranking.build(["outputs"])
    assert [len(b.entrants) for b in result.boards] == [2, 2]
    assert all("by: task.withhold=" in b.notes[0] for b in result.boards)
    assert {s.boards for s in result.summary} == {2} and sum(s.wins for s in result.summary) == 2


@pytest.fixture
def awkward(tmp_path):
    """A real comparison with awkward names, a sweep, a selection, pictures and a reference."""
    lineup = {name: ["model=trial", f"model.value={i}"] for i, name in enumerate(NAMES)}
    lineup |= {
        "ranks": ["model=asymmetric", "model.rank=1,2,3"],
        "nan": ["model=trial", "model.nan=true"],
    }
    lineup |= {"fair": ["model=asymmetric", "model.select.rank=[2,3]"]}
    reference = {"name": "=Them", "value": 0.5, "source": "A & B 1997", "differs": "other data"}
    experiment = {
        "defaults": [{"override /dataset": "synthetic"}],
        "lineup": lineup,
        "references": [reference],
    }
    (tmp_path / "mine/experiment").mkdir(parents=True)
    (tmp_path / "mine/experiment/odd.yaml").write_text(
        f"# @package _global_\n{json.dumps(experiment)}"
    )
    done = cli("compare", "-cd", "mine", "experiment=odd", "tracking=false")
    assert done.stdout.splitlines()[-1].endswith("leaderboard.html"), done.stderr
    return done.stdout


def test_every_format_keeps_names_as_text_and_marks_the_sweep(awkward):
    assert all(name in awkward for name in NAMES)
    assert "ranks (chosen on test data)" in awkward and "fair (fair: uses select)" in awkward
    assert "A & B 1997 (other data or protocol" in awkward and "Not ranked (not finite)" in awkward
    text = {name: write(ranking.build(["outputs"])) for name, write in formats.FORMATS.items()}
    names = [row["name"] for row in csv.DictReader(io.StringIO(text["csv"]))]
    assert {"'=1+1", "'=Them", "a|b"} <= set(names)
    assert r"| a\|b |" in text["markdown"] and "<script>" not in text["markdown"]
    assert r"50\%\_x" in text["latex"] and r"A \& B" in text["latex"] and "<" not in text["latex"]
    assert "<script>alert" not in text["html"]
    assert len(json.loads(text["json"])["boards"][0]["entrants"]) == len(records("outputs")) - 1


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_page_in_a_real_browser(awkward):
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page, events = browser.new_page(viewport={"width": 390, "height": 800}), []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: events.append(what))
        page.on("request", lambda r: r.url.startswith("data:") or events.append(r.url))
        address = Path("outputs/leaderboard.html").absolute().as_uri()
        page.goto(address)
        assert set(NAMES) <= set(page.locator(".ranking .name b").all_inner_texts())

        def column():
            return [
                float(t) for t in page.locator(".ranking tbody td:nth-child(3)").all_inner_texts()
            ]

        for descending in (False, True):
            page.locator(".ranking th").nth(2).click()
            assert column() == sorted(column(), reverse=descending)
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert widths and all(widths)
        assert page.get_by_text("against model.rank").count() == 1
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert events == [address]


def test_runs_that_other_task_code_scored_are_not_ranked_beside_the_new(write):
    write(1, [1, 2], code={"task": "old"})
    write(2, [100, 200])
    result = board()
    assert [e.mean for e in result.entrants] == [150] and result.unranked[0].status == "outdated"


def test_one_short_run_does_not_reorder_the_others(write):
    for seed, (first, second) in enumerate([(5, 4), (1, 3), (1, 3)]):
        write(1, [first] * 2, seed)
        write(2, [second] * 2, seed)
    write(3, [3, 3])
    entrants = board().entrants
    assert [e.record["entrant"] for e in entrants] == ["3", "1", "2"]
    assert "1 of 3 seeds" in entrants[0].marks


def test_a_sweep_over_entrants_that_select_is_still_a_sweep(sweep):
    sweep("model=regularized", "model.select.rank=[2,3]", "model.prior_weight=0.1,0.9")
    assert [e.marks for e in board().entrants] == [[SWEEP_TOP], []]


def test_later_commands_take_neither_a_lineups_names_nor_its_metric():
    words = ["experiment=synthetic", "tracking=false"]
    stylecontent.run(*words, "model=nearest", "task.metric=rmse")
    stylecontent.compare(*words, only=["best", "paper"])
    frame = stylecontent.compare(*words, "model.rank=1", only="best").set_index("name")
    assert {"best", "paper", "best model.rank=1"} <= set(frame.index)
    assert set(frame["metric"]) == {"relative_error"} and not frame["marks"].any()
