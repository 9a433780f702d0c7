"""The settings of a command, which decide no result and so stay out of a run's id."""

from pathlib import Path
from typing import Any, Self

from stylecontent.contracts import Settings
from stylecontent.settings import Count, NonNegative, hints


class Options(Settings):
    outputs: Path = Path("outputs")
    """The folder for records, the MLflow store and the leaderboard."""
    workers: Count | None = None
    """Processes that compute jobs side by side. By default, one for each core."""
    tracking: bool = True
    """Copy records to MLflow."""
    figures: bool = True
    """Draw each run's figures."""
    force: bool = False
    """Run jobs again that have a finished record."""
    dry_run: bool = False
    """List what would be run, reused or skipped, and write nothing."""
    fail_fast: bool = False
    """Stop at the first job that fails."""
    max_jobs: Count = 100_000
    """Refuse a grid larger than this."""
    cache_gb: NonNegative = 4.0
    """Disk space for loaded and encoded data. Zero turns that cache off."""
    pack: Count | None = None
    """Jobs in each SLURM array task. By default, judged from the first job's time."""

    @classmethod
    def of(cls, config: dict[str, Any]) -> Self:
        return cls.build({key: config[key] for key in hints(cls) if key in config})
