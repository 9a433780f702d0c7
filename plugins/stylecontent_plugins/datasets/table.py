from dataclasses import field
from pathlib import Path

import numpy as np
from numpy.random import Generator

from stylecontent import Array, InputError, Samples
from stylecontent_plugins.datasets.stored import Labelled
from stylecontent_plugins.readers.columns import Columns, listed
from stylecontent_plugins.readers.files import one_file
from stylecontent_plugins.readers.roles import bookkeeping, groupings
from stylecontent_plugins.readers.tables import SUFFIXES, check_size


class TableFile(Labelled):
    """A table with a row for each sample: CSV, TSV, ARFF, xlsx or Parquet.

    Columns of numbers are the features, but for those that only count or name rows. The other
    columns are further factors. Names match whatever their case and spaces; labels are exact.
    """

    name = "table"

    path: Path | None = None
    """The table, or a folder that holds just one."""
    features: tuple[str, ...] = ()
    """The columns that are features. By default, all that hold measurements."""
    factors: tuple[str, ...] = ()
    """Columns that are labels, though they may look like measurements."""
    ignore: tuple[str, ...] = ()
    """Columns that are neither features nor factors."""
    rename: dict[str, str] = field(default_factory=dict)
    """New names for columns, by their old ones. The other settings use the new names."""
    relabel: dict[str, dict[str, str]] = field(default_factory=dict)
    """For a factor, new labels by their old ones."""

    def sources(self) -> list[Path]:
        file = one_file(self.location(), SUFFIXES)
        check_size(file)
        return [file]

    def load(self, rng: Generator) -> Samples:
        labels = (self.style, self.content, *self.factors)
        table = self.read_table(self.sources()[0], (*labels, *self.features, *self.rename))
        table = table.renamed(self.rename)
        features, values, reasons = self._features(table)
        factors = self.table_factors(table, [*features, *self.ignore, *self.factors])
        factors |= {name: table.labels(name) for name in self.factors}
        for name in self.relabel.keys() & factors.keys():
            factors[name] = np.array([self.relabel[name].get(old, old) for old in factors[name]])
        notes = [
            f"{table.where}: {len(values)} rows. Features ({len(features)}): {listed(features)}."
        ]
        if reasons:
            notes.append(f"Not features: {_explained(reasons)}. dataset.features chooses others.")
        return Samples(
            values,
            factors,
            style=self.style,
            content=self.content,
            meta={"features": features},
            notes=tuple(notes),
        )

    def _features(self, table: Columns) -> tuple[list[str], Array, dict[str, str]]:
        """The features' names and values, and why each other column is none."""
        groups = groupings(self.roles(table))
        roles = {table.find(self.style), table.find(self.content)}
        reasons = {table.find(name): "ignored" for name in self.ignore}
        reasons |= {table.find(name): "a factor" for name in self.factors}
        if self.features:
            names = list(dict.fromkeys(map(table.find, self.features)))
            for name in names:
                if name in roles or name in reasons:
                    raise InputError(
                        f'Column "{name}" is in dataset.features, and has another role too.'
                    )
            used = {*roles, *names}
            others = [name for name in table.names if name not in used]
            return names, table.numbers(names), dict.fromkeys(others, "not chosen") | reasons
        free = [name for name in table.names if name not in roles and name not in reasons]
        numeric = table.numeric(free)
        words = set(free) - set(numeric)
        reasons |= {name: "not numbers" for name in free if name in words}
        values = table.numbers(numeric, "Mend the row, or put the column in dataset.ignore.")
        for name, column in zip(numeric, values.T, strict=True):
            if reason := bookkeeping(name, column, groups):
                reasons[name] = reason
        names = [name for name in numeric if name not in reasons]
        if not names:
            raise InputError(
                f"{table.where} has no column of measurements. It has: "
                f"{_explained(dict.fromkeys(sorted(roles), 'a factor') | reasons)}. "
                "Name them in dataset.features."
            )
        return names, values.compress([name not in reasons for name in numeric], axis=1), reasons


def _explained(reasons: dict[str, str]) -> str:
    return listed([f"{name} ({reason})" for name, reason in reasons.items()], 30)
