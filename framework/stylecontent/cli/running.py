"""`run` and `compare`."""

import os
from argparse import Namespace
from collections import Counter

from stylecontent import stock_hydra, sweep
from stylecontent.jobs import Report, Worker
from stylecontent.planning import Plan, plan_lineup, plan_run
from stylecontent.progress import say
from stylecontent.registry import installed


def prepare(arguments: Namespace) -> None:
    """What every command that composes a config does first."""
    if arguments.config_dir:
        os.environ["STYLECONTENT_CONF"] = arguments.config_dir
    say(*installed().problems)


def run(arguments: Namespace) -> int:
    prepare(arguments)
    if arguments.ask_hydra:
        return stock_hydra.answer(arguments.words[1:])
    plan = plan_run(arguments.overrides, arguments.multirun)
    worker = sweep.worker_for(plan, arguments.words)
    if plan.options.dry_run:
        return _forecast(plan, worker)
    if stock_hydra.is_needed(plan):
        return stock_hydra.launch(plan, worker, arguments.words[1:])
    reports = sweep.execute(plan, worker)
    if len(plan.jobs) == 1 and reports[0].status in ("finished", "reused"):
        record = worker.outputs.find(reports[0].id) or {}
        for name, value in record["metrics"].items():
            print(f"{name}: {'not finite' if value is None else format(value, '.4g')}")
        print(f"Record: {worker.outputs.runs / reports[0].id}")
    return _conclude(plan, reports)


def compare(arguments: Namespace) -> int:
    from stylecontent.cli.boards import show_after

    prepare(arguments)
    plan = plan_lineup(arguments.overrides, arguments.only.split(",") if arguments.only else ())
    worker = sweep.worker_for(plan, arguments.words)
    if plan.options.dry_run:
        return _forecast(plan, worker)
    stock_hydra.refuse(plan)
    code = _conclude(plan, sweep.execute(plan, worker))
    show_after(worker.outputs, {job.board for job in plan.jobs.values()})
    return code


def _forecast(plan: Plan, worker: Worker) -> int:
    lines = sweep.forecast(plan, worker)
    counts = Counter(line.split()[0] for line in lines)
    print(*lines, sep="\n")
    print(f"Would run {counts['run']}, reuse {counts['reuse']} and skip {counts['skip']}.")
    return 0


def _conclude(plan: Plan, reports: list[Report]) -> int:
    counts = Counter(report.status for report in reports)
    counts["not started"] = len(plan.jobs) - len(reports)
    say(f"Jobs: {', '.join(f'{count} {status}' for status, count in counts.items() if count)}.")
    return 1 if counts["failed"] or not counts["finished"] + counts["reused"] else 0
