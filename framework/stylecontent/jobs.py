"""A job: one checked config with its identity, and the work of turning it into a record."""

import json
import time
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stylecontent import archive, provenance
from stylecontent.cache import Cache
from stylecontent.digests import digest
from stylecontent.errors import Incompatible, InputError
from stylecontent.options import Options
from stylecontent.records import Outputs, Record
from stylecontent.runner import Runner, unit_means
from stylecontent.setup import Setup


@dataclass(frozen=True, slots=True)
class Job:
    id: str
    title: str
    """The overrides that tell this job from the others of its sweep."""
    config: str
    """As JSON, which keeps a large plan small."""
    data: str
    board: str
    """Shared by runs that can be compared: the same data and task settings."""
    entrant: str
    """Shared by runs of the same representation and model, with the same settings."""
    skip: str | None = None
    """Why the job cannot work."""


@dataclass(frozen=True, slots=True)
class Report:
    """What became of a job: finished, reused, skipped or failed."""

    id: str
    status: str
    reason: str | None = None


def identify(setup: Setup, cache: Cache) -> dict[str, str]:
    """The digests of a job's data, board and entrant, and its id."""
    loaded = cache.data(setup.dataset, setup.seed)
    # Generated data differ by seed. Their board is named after what seed 0 gives.
    family = cache.data(setup.dataset, 0).digest if loaded.generated else loaded.digest
    data = setup.cast(loaded.samples)
    # Boards and entrants are named by what is not a default, so new parameters do not split them.
    roles = {"style": data.style, "content": data.content, "metric": None}
    board = digest(family, setup.task.name, setup.task.departures() | roles)
    parts = (*setup.representation.steps, setup.model)
    entrant = digest([(p.name, p.departures() | dict.fromkeys(p.select)) for p in parts])
    decisive = (setup.dataset.name, setup.dataset.portable(), loaded.digest, setup.task.metric)
    run_id = digest(board, entrant, decisive, setup.seed, lineage(setup)["lineage"])
    return {"id": run_id, "data": loaded.digest, "board": board, "entrant": entrant}


def lineage(setup: Setup) -> dict[str, Any]:
    """Digests of the code behind a setup, the versions of its libraries, and a digest of both."""
    return provenance.lineage(*setup.code().items())


@dataclass(frozen=True)
class Worker:
    """Carries out jobs, in whatever process it finds itself."""

    options: Options
    cache: Cache
    sweep: str
    """A name shared by the records of one command."""
    command: str

    @property
    def outputs(self) -> Outputs:
        return Outputs(self.options.outputs)

    def settled(self, job: Job) -> Report | None:
        """The report of a job whose record makes more work needless."""
        record = self.outputs.find(job.id)
        if record is None:
            return None
        if job.skip:
            return Report(job.id, "skipped", job.skip)
        if record["status"] != "finished" or (self.options.figures and not record["figures"]):
            return None
        outdated = self.options.force and record["sweep"] != self.sweep
        return None if outdated else Report(job.id, "reused")

    def __call__(self, job: Job, death: str | None = None) -> Report:
        """Compute and record `job`; or record the `death` of the process that tried."""
        with self.outputs.claim(job.id) as folder:
            if report := self.settled(job):  # Another command got there first.
                return report
            config, start = json.loads(job.config), time.time()
            setup = Setup.from_config(config)
            if death:
                result: Record = {"status": "failed", "reason": death}
            elif job.skip:
                result = {"status": "skipped", "reason": job.skip}
            else:
                result = self._attempt(job, setup, folder)
            report = Report(job.id, result["status"], result.get("reason"))
            if report.status != "finished" and self.outputs.finished(job.id):
                return report  # A forced rerun that fails must not cost the result there was.
            # JSON is YAML too, and is written a hundred times faster.
            (folder / "config.yaml").write_text(json.dumps(config, indent=2))
            parts = (*setup.representation.steps, setup.model)
            record = {
                "id": job.id,
                "status": None,
                "metrics": {},
                "scores": [],
                **result,
                "config": config,
                "settings": setup.departures(),
                "adapts": any(part.adapts for part in parts),
                "board": job.board,
                "entrant": job.entrant,
                "data": job.data,
                **lineage(setup),
                "command": self.command,
                "sweep": self.sweep,
                "created": start,
                "duration": time.time() - start,
            }
            self.outputs.commit(folder, record)
            return report

    def _attempt(self, job: Job, setup: Setup, folder: Path) -> Record:
        try:
            return self._compute(job, setup, folder)
        except Incompatible as error:
            return {"status": "skipped", "reason": str(error)}
        except (Exception, SystemExit) as error:
            reason = str(error) if isinstance(error, InputError) else repr(error)
            if isinstance(error, OSError):
                reason = f"{type(error).__name__}: {error}"
            return {"status": "failed", "reason": reason, "traceback": traceback.format_exc()}

    def _compute(self, job: Job, setup: Setup, folder: Path) -> Record:
        loaded = self.cache.data(setup.dataset, setup.seed)
        if loaded.digest != job.data:
            raise InputError(
                "The data are not what they were when the job was planned. Run the command again; "
                "if this repeats, make the dataset draw only from the `rng` that it is given."
            )
        figures = folder / "figures" if self.options.figures else None
        if figures:
            figures.mkdir()
        runner = Runner(setup, loaded, self.cache)
        result = runner.evaluate(figures)
        answers: dict[str, Any] = {
            f"{index}-{outcome.unit}": outcome.answer
            for index, outcome in enumerate(result.outcomes)
        }
        archive.save(folder / "predictions.npz", answers)
        return {
            "status": "finished",
            "metrics": unit_means(result.scores),
            "scores": [vars(score) for score in result.scores],
            "primary": runner.metrics[0].name,
            "higher_is_better": {metric.name: metric.higher_is_better for metric in runner.metrics},
            "fits": result.fits,
            "timings": result.seconds,
            "episodes": result.episodes,
            "figures": self.options.figures,
        }
