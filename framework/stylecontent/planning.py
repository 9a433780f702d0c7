"""Building and checking every job of a command, before the first one starts."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from stylecontent import provenance, settings
from stylecontent.blas import one_blas_thread
from stylecontent.cache import Cache, Loaded
from stylecontent.composition import Composer, composer
from stylecontent.errors import Incompatible, InputError, did_you_mean
from stylecontent.finishing import ALTERED, Config, resolved
from stylecontent.grid import Assignment, Grid, respell
from stylecontent.jobs import Job, identify, lineage
from stylecontent.labels import Labels
from stylecontent.options import Options
from stylecontent.progress import progress, say
from stylecontent.records import Outputs
from stylecontent.runner import Runner
from stylecontent.setup import Setup, build

OPTIONS = tuple(settings.hints(Options))


@dataclass
class Plan:
    options: Options
    cache: Cache
    hydra: Any = None
    """Hydra's own settings: the launcher and the sweeper."""
    jobs: dict[str, Job] = field(default_factory=dict)
    labels: Labels = field(default_factory=dict)
    notes: set[str] | None = field(default_factory=set)
    """The datasets' notes that were shown, or None to show none."""

    chains: set[tuple[str, str]] = field(default_factory=set)
    """The chains of representations that are known to work, each with its board."""

    def __post_init__(self) -> None:
        provenance.refresh()

    @property
    def launcher(self) -> str:
        """The class name of the Hydra launcher that was asked for."""
        return str(self.hydra.launcher._target_).rpartition(".")[2] if self.hydra else ""

    def add(self, config: Config, title: str, name: str | None = None) -> Job:
        """Check a config, and add its job unless the plan has it."""
        setup = Setup.from_config(config)
        loaded = self.cache.data(setup.dataset, setup.seed)
        for note in loaded.samples.notes:
            if self.notes is not None and note not in self.notes:
                self.notes.add(note)
                say(note)
        identity, data, skip = identify(setup, self.cache), setup.cast(loaded.samples), None
        try:
            setup.check_parts()
            setup.check(data)
            if len(setup.representation.steps) > 1:
                self._check_chain(setup, loaded, identity)
        except Incompatible as reason:
            skip = str(reason)
        stored = {key: config.get(key) for key in ("experiment", "references")} | setup.config()
        job = Job(title=title, config=json.dumps(stored), skip=skip, **identity)
        origin = lineage(setup)
        self.labels["code", job.board, job.entrant] = origin["lineage"]
        if not skip:
            metric = setup.metrics(data)[0].name
            self.labels["scoring", job.board] = {"metric": metric, "task": origin["code"]["task"]}
        if stored["references"] and not config.get(ALTERED):
            self.labels["references", job.board] = stored["references"]
        if name:
            self.labels.setdefault(("name", job.board, name), {})[job.entrant] = True
        return self.jobs.setdefault(job.id, job)

    def _check_chain(self, setup: Setup, loaded: Loaded, identity: dict[str, str]) -> None:
        """This takes some fitting, so it is done once a board, and not for a job that has run."""
        chain = identity["board"], json.dumps(setup.representation.config())
        if chain in self.chains or Outputs(self.options.outputs).finished(identity["id"]):
            return
        try:
            with one_blas_thread():
                Runner(setup, loaded, self.cache).check_chain()
        except InputError:
            raise
        except Exception:  # A plugin's own fault: its job will meet it too, and record it.
            pass
        self.chains.add(chain)


def single_config(overrides: Sequence[str]) -> Config:
    """The config of overrides that describe one job."""
    with composer() as hydra:
        grid = Grid(overrides, hydra.loader)
        if grid.swept:
            line = grid.swept[0].input_line
            raise InputError(f"{line} is a sweep. Give one value, or list them under select.")
        return hydra.config(grid.first())


def plan_run(overrides: Sequence[str], multirun: bool) -> Plan:
    """The jobs of `stylecontent run`."""
    with composer() as hydra:
        grid = Grid(overrides, hydra.loader)
        own = hydra.hydra_settings(grid.first())
        multirun = multirun or str(own.mode).endswith("MULTIRUN")
        if not own.sweeper._target_.endswith("BasicSweeper"):
            # Another sweeper has its own grammar, and chooses jobs as results come in.
            options = Options.of(hydra.config(grid.first()))
            return Plan(options, Cache(options.cache_gb), own)
        if multirun and own.sweeper.params:
            listed = resolved(own.sweeper.params)
            grid = Grid([*(f"{k}={v}" for k, v in listed.items()), *overrides], hydra.loader)
        if grid.swept and not multirun:
            line = grid.swept[0].input_line or ""
            key, _, value = line.partition("=")
            raise InputError(
                f"{line} is a sweep. Add -m to run it, or quote it as one value: "
                f"""'{key}="{value}"'. A list is written {key}=[{value}]."""
            )
        return _plan(hydra, {None: grid})


def plan_lineup(overrides: Sequence[str], only: Sequence[str] = ()) -> Plan:
    """The jobs of `stylecontent compare`: each entry of the lineup, on top of `overrides`."""
    with composer() as hydra:
        shared = Grid(overrides, hydra.loader)
        for axis in shared.swept:
            if axis.key_or_group in ("experiment", "task"):
                raise InputError(
                    f"{axis.input_line}: each has its own lineup. Compare one at a time."
                )
        config = hydra.config(shared.first())
        lineup = config.get("lineup") or build("task", config.get("task")).default_lineup
        if not isinstance(lineup, dict) or not all(isinstance(v, list) for v in lineup.values()):
            raise InputError("lineup must give each name a list of overrides: {a: ['model=mean']}.")
        for name in only:
            if name not in lineup:
                raise InputError(f'The lineup has no "{name}". {did_you_mean(name, lineup)}')
        grids: dict[str | None, Grid] = {}
        for name in only or lineup:
            entry = list(map(str, lineup[name]))
            for axis in Grid(entry, hydra.loader).axes:
                if axis.key_or_group in OPTIONS or axis.is_hydra_override():
                    raise InputError(
                        f'Entry "{name}" has {axis.input_line}. Set it for the whole command.'
                    )
            grid = Grid([*overrides, *entry], hydra.loader)
            # An entry whose method the command changes is no longer the method of that name.
            changes = [
                str(axis.input_line)
                for axis in grid.axes
                if axis in shared.axes
                and axis.input_line not in list(map(respell, entry))
                and axis.key_or_group.startswith(("model", "representation"))
            ]
            grids[" ".join([name, *changes])] = grid
        return _plan(hydra, grids)


def _plan(hydra: Composer, grids: Mapping[str | None, Grid]) -> Plan:
    for grid in grids.values():
        for axis in grid.swept:
            if axis.key_or_group in OPTIONS or axis.is_hydra_override():
                raise InputError(
                    f"{axis.input_line}: this holds for a whole command. Give one value."
                )
    first = next(iter(grids.values())).first()
    common = hydra.config(first)
    options = Options.of(common)
    size = sum(grid.size() for grid in grids.values())
    if size > options.max_jobs:
        raise InputError(
            f"This grid has {size:,} jobs, and the limit is {options.max_jobs:,}. "
            f"Narrow it, or raise the limit with max_jobs={size}."
        )
    if not size:
        raise InputError("This grid has no jobs. Check its ranges and globs.")
    plan = Plan(options, Cache(options.cache_gb), hydra.hydra_settings(first))
    for name, title, assignments in progress(_expand(grids), "Planning", size):
        config = hydra.config(assignments)
        for key in OPTIONS:
            if config.get(key) != common.get(key):
                raise InputError(
                    f"{key} holds for a whole command, but is {common.get(key)} for one job and "
                    f"{config.get(key)} for another. Add {key}= with one value."
                )
        plan.add(config, title, name)
    reasons = [job.skip for job in plan.jobs.values()]
    if all(reasons):
        raise Incompatible(reasons[0])
    return plan


def _expand(
    grids: Mapping[str | None, Grid],
) -> Iterator[tuple[str | None, str, Sequence[Assignment]]]:
    for name, grid in grids.items():
        swept = {axis.key_or_group for axis in grid.swept}
        for assignments in grid:
            words = [name or "", *(a.text for a in assignments if a.key in swept)]
            yield name, " ".join(words).strip(), assignments
