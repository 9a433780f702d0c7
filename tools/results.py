"""Run every built-in lineup, and rewrite docs/results.md. Finished runs are reused."""

import platform
from pathlib import Path

from stylecontent import InputError, configs, pool, sweep
from stylecontent.boards import ranking, tables
from stylecontent.grid import quoted
from stylecontent.planning import plan_lineup

ROOT = Path(__file__).absolute().parents[1]
OUTPUTS = ROOT / "outputs" / "results"
SMALL = ("best", "paper", "nearest")
CLASSIFIERS = ("best", "paper", "svm_per_style")
# Further protocols of an experiment: their overrides, and the entries to run.
VARIANTS = {
    "fonts": [
        (["dataset=fonts21"], SMALL),
        (["dataset=fonts_debian", "task.every=5"], SMALL),
        (["task.withhold=a-z"], SMALL),
        (["task.withhold=0-9"], SMALL),
        (["task.withhold=A-I", "task.observe=R-V"], SMALL),
    ],
    "vowels": [
        (["task.split=null"], CLASSIFIERS),
        (["task.equal_counts=true"], CLASSIFIERS),
        (["task.absent=0.33"], CLASSIFIERS),
        (["dataset=peterson_barney"], ("best", "svm_per_style")),
    ],
    "pose": [(["dataset=pointing04_all"], ("best", "paper", "lda_per_style"))],
    "colour": [(["dataset=spectra_measured"], ("best", "projection", "max_rgb"))],
    "lighting": [(["dataset.lights=paper"], ("best", "paper", "mean", "ratio"))],
    "completion": [(["dataset=yale_b"], ()), (["dataset=synthetic"], ())],
}
BASELINES = {
    "nearest",
    "mean",
    "means",
    "ratio",
    "uncorrected",
    "grey_world",
    "max_rgb",
    "stay",
    "still",
}
BASELINES |= {
    "least_squares",
    "mlp",
    "lda",
    "svm",
    "lda_per_style",
    "svm_per_style",
    "lda_gradients",
}
INTRODUCTION = """# Results

Written by `make results`, on {machine}.
Each cell is the mean over units, its 95% interval, and the seconds to fit and answer all episodes.
A row's command is `stylecontent compare experiment=` followed by its first column; that also shows
the other entrants and the paired tests. Each method's page says which of its constants were chosen
with these data in view.
"""


def cell(entrant, named=False):
    if entrant is None:
        return ""
    low, high = entrant.interval or (None, None)
    span = f" ({tables.number(low, 3)} to {tables.number(high, 3)})" if entrant.interval else ""
    seconds = sum(entrant.average("timings").values())
    return (
        f"{f'{entrant.name}: ' * named}**{tables.number(entrant.mean, 3)}**{span}, {seconds:.2g} s"
    )


def measure(words, only):
    plan = plan_lineup([*words, quoted("outputs", OUTPUTS), "tracking=false"], only)
    reports = sweep.execute(plan, sweep.worker_for(plan, ["compare", *words]))
    assert all(report.status != "failed" for report in reports)
    (key,) = {job.board for job in plan.jobs.values()}
    return next(board for board in ranking.build([OUTPUTS]).boards if board.key == key)


def rows(title, board, references):
    named = {name: entrant for entrant in board.entrants for name in entrant.names}
    baseline = next((e for e in board.entrants if BASELINES & set(e.names)), None)
    published = "".join(
        f"{r['value']}{'†' * bool(tables.caveat(board, r))}" for r in references[:1]
    )
    metric = f"{board.metric} {'↑' if board.higher_is_better else '↓'}"
    cells = [cell(named.get("paper")), cell(baseline, named=True), cell(named.get("best"))]
    main = f"| `{title}` | {metric} | {len(board.units)} | {published} | {' | '.join(cells)} |"

    def others(entrant):
        if entrant is None:
            return ""
        values = {"median": entrant.median} | entrant.average("metrics")
        return ", ".join(
            f"{k} {tables.number(v, 3)}" for k, v in values.items() if k != board.metric
        )

    return main, f"| `{title}` | {others(named.get('paper'))} | {others(named.get('best'))} |"


def main():
    headline, details, absent = [], [], []
    for experiment in sorted(file.stem for file in (configs.CONF / "experiment").glob("*.yaml")):
        for overrides, only in [([], ()), *VARIANTS.get(experiment, [])]:
            title = " ".join([experiment, *overrides])
            print(title, flush=True)
            try:
                board = measure([f"experiment={experiment}", *overrides], only)
            except InputError as error:
                absent.append(f"{title}: {error}")
                continue
            main_row, detail = rows(title, board, [] if overrides else board.references)
            headline.append(main_row)
            details.append(detail)
    if absent:
        raise SystemExit("\n".join(["The page is unchanged, since these could not run:", *absent]))
    machine = f"{pool.cores()} {platform.machine()} cores with Python {platform.python_version()}"
    page = [
        INTRODUCTION.format(machine=machine),
        "| Experiment | Metric | Units | Published | `paper` | Best baseline | `best` |",
        "|---|---|---|---|---|---|---|",
        *headline,
        "\n† On other data, or by another measure.",
        "Published figures are from Freeman & Tenenbaum (1997).",
        "\n## Other metrics\n\nThe median is that of the primary metric over units.\n",
        "| Experiment | `paper` | `best` |",
        "|---|---|---|",
        *details,
    ]
    (ROOT / "docs" / "results.md").write_text("\n".join(page) + "\n", "utf-8")


if __name__ == "__main__":
    main()
