"""Records from `outputs` folders and from MLflow servers."""

import gc
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from stylecontent import records
from stylecontent.errors import InputError, in_one_line, without_password
from stylecontent.labels import Labels, recall
from stylecontent.records import Outputs, Record


@dataclass
class Collected:
    records: list[Record] = field(default_factory=list)
    """Those from a folder have its path under "folder"."""
    labels: Labels = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def collect(sources: Iterable[str | Path]) -> Collected:
    """Every whole record, and a sentence on each that is not."""
    found, collecting = Collected(), gc.isenabled()
    gc.disable()  # JSON makes no cycles, and scanning it for them would double the time.
    try:
        for source in sources:
            if "://" in str(source):
                _from_server(str(source), found)
            else:
                _from_folder(Outputs(Path(source)), found)
    finally:
        if collecting:
            gc.enable()
    return found


def _from_folder(outputs: Outputs, found: Collected) -> None:
    ids = outputs.require_runs()
    for key, value in recall(outputs).items():
        if key not in found.labels:
            found.labels[key] = value
        elif key[0] == "name":
            found.labels[key] |= value
        elif key[0] != "references" and found.labels[key] != value:
            found.labels[key] = {}  # The folders disagree, so the newest record decides.
    for run_id in ids:
        folder = outputs.runs / run_id
        try:
            record = records.read(folder)
        except records.DamagedRecord as error:
            found.problems.append(f"Passed over: {error}")
        else:
            record["folder"] = folder
            found.records.append(record)


def _from_server(uri: str, found: Collected) -> None:
    from stylecontent.tracking.client import Client

    try:
        for item in Client(uri).records():
            if isinstance(item, str):
                found.problems.append(f"Passed over: {item}")
            else:
                found.records.append(item)
    except Exception as error:
        cause = in_one_line(error)
        message = f"MLflow at {uri} cannot be read: {cause}\nCheck the address, and that it is up."
        raise InputError(without_password(message)) from None
