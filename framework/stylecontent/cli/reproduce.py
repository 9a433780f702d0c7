"""`reproduce`."""

import math
import tempfile
from argparse import Namespace
from pathlib import Path

from stylecontent import records, sweep
from stylecontent.cache import Cache, cache_folder
from stylecontent.errors import InputError
from stylecontent.grid import by_section
from stylecontent.options import Options
from stylecontent.planning import Plan
from stylecontent.records import Outputs, Record
from stylecontent.saved import Saved


def locate(run: str, outputs: Outputs) -> Path:
    """A record's folder, given that, its `result.json`, its id or the start of its id."""
    if Path(run).name == records.RESULT:
        return Path(run).parent
    if (Path(run) / records.RESULT).exists():
        return Path(run)
    matches = [run_id for run_id in outputs.ids() if run_id.startswith(run)]
    if not matches:
        raise InputError(
            f'No record in {outputs.runs} begins with "{run}". Check it, or --outputs.'
        )
    if len(matches) > 1:
        shown = ", ".join(matches[:4])
        raise InputError(
            f'{len(matches)} records begin with "{run}" ({shown}). Give more of the id.'
        )
    return outputs.runs / matches[0]


def run_again(record: Record, overrides: list[str]) -> Record:
    """Compute a record's config afresh, with no cache, and leave nothing behind."""
    config = record["config"]
    config["dataset"] |= by_section(overrides, ["dataset"]).get("dataset", {})
    cache_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
        plan = Plan(Options(outputs=Path(scratch), tracking=False, figures=False), Cache(0))
        job = plan.add(config, record["id"])
        worker = sweep.worker_for(plan, ["reproduce", record["id"]])
        sweep.execute(plan, worker)
        return records.read(worker.outputs.runs / job.id)


def drift(old: Record, new: Record) -> list[str]:
    """What differs between the conditions of two runs."""
    changes = ["the data"] if old["data"] != new["data"] else []
    changes += [
        f"the {part}'s code" for part in new["code"] if old["code"].get(part) != new["code"][part]
    ]
    for name in sorted(old["versions"] | new["versions"]):
        before, after = (record["versions"].get(name, "absent") for record in (old, new))
        if before != after:
            changes.append(f"{name} ({before} then, {after} now)")
    return changes


def _close(a: float | None, b: float | None) -> bool:
    return a == b if a is None or b is None else math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-12)


def reproduce(arguments: Namespace) -> int:
    folder = locate(arguments.run, Outputs(arguments.outputs)).resolve()
    old = records.read(folder)
    dataset = old["config"]["dataset"]
    if dataset["name"] == Saved.name:  # Such data lie beside the records, and move with them.
        beside = folder.parents[1] / "data" / Path(dataset["path"]).name
        dataset["path"] = str(beside) if beside.exists() else dataset["path"]
    new = run_again(old, arguments.overrides)
    same = old["status"] == new["status"]
    if not same:
        print(f"status: {old['status']} then, {new['status']} now")
    for name, before in old["metrics"].items():
        after = new["metrics"].get(name)
        same &= _close(before, after)
        print(f"{name}: {before} then, {after} now{'' if _close(before, after) else '  DIFFERS'}")
    changes = drift(old, new)
    print(
        f"Changed since: {'; '.join(changes)}."
        if changes
        else "Data, code and libraries are unchanged."
    )
    print("Reproduced." if same else "Not reproduced.")
    return 0 if same else 1
