"""Finding plugins: the `stylecontent` entry points, and the files in `STYLECONTENT_PLUGINS`."""

import importlib
import inspect
import os
import pkgutil
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import pluggy

from stylecontent.contracts import Dataset, Form, Metric, Model, Plugin, Representation, Task
from stylecontent.downloads import Download
from stylecontent.errors import InputError, did_you_mean
from stylecontent.saved import Saved

KINDS: dict[str, type[Plugin]] = {
    "dataset": Dataset,
    "representation": Representation,
    "model": Model,
    "task": Task,
}

STARTED = time.time()  # No plugin is imported before this module is.
P = TypeVar("P", bound=Plugin)

hookspec = pluggy.HookspecMarker("stylecontent")
hookimpl = pluggy.HookimplMarker("stylecontent")


class Hooks:
    @hookspec
    def register(self, registry: "Registry") -> None:
        """Add plugins, metrics and folders of configs to `registry`."""


class Registry:
    """Every plugin by kind and name, and what went wrong with those that did not load."""

    def __init__(self) -> None:
        self.plugins: dict[str, dict[str, dict[type[Plugin], str]]] = {kind: {} for kind in KINDS}
        self.metrics: dict[str, list[Metric]] = defaultdict(list)
        self.config_folders: list[Path] = []
        self.downloads: dict[str, Download] = {}
        self.forms: list[Form] = []
        self.problems: list[str] = []
        self._owner = "this program"

    def add(self, plugin: type[Plugin]) -> None:
        """Make a dataset, representation, model or task available by its name."""
        kind = next(kind for kind, base in KINDS.items() if issubclass(plugin, base))
        if inspect.isabstract(plugin):
            missing = ", ".join(sorted(plugin.__abstractmethods__))
            raise TypeError(f"{plugin.__name__} must define {missing}")
        owners = self.plugins[kind].setdefault(plugin.name, {})
        # A notebook cell that is run again replaces its class, and is no clash.
        for older in [cls for cls in owners if repr(cls) == repr(plugin)]:
            del owners[older]
        owners[plugin] = self._owner

    def add_metric(self, task: str, metric: Metric) -> None:
        """Score every run of `task` by one more metric."""
        self.metrics[task].append(metric)

    def add_configs(self, folder: Path) -> None:
        """Search a folder laid out like `conf/` for experiments and presets."""
        self.config_folders.append(folder)

    def add_form(self, form: Form) -> None:
        """Let `stylecontent apply` read and write one more kind of file. Later forms come first."""
        self.forms.append(form)

    def add_download(self, download: Download) -> None:
        """Offer a data set to `stylecontent data`."""
        self.downloads[download.name] = download

    def scan(self, module: ModuleType) -> None:
        """Add the named plugin classes that a module, or each module of a package, defines."""
        for value in list(vars(module).values()):
            if (
                isinstance(value, type)
                and Plugin in value.__mro__
                and value.__module__ == module.__name__
                and "name" in vars(value)
            ):
                self.add(value)
        for child in pkgutil.iter_modules(getattr(module, "__path__", []), f"{module.__name__}."):
            if not child.name.endswith("__main__"):
                with self._loading(self._owner, child.name):
                    self.scan(importlib.import_module(child.name))

    def get(self, kind: str, name: str) -> Any:
        """The class of that kind and name."""
        owners = self.plugins[kind].get(name)
        if not owners:
            hint = did_you_mean(name, sorted(self.plugins[kind]))
            raise InputError(f'There is no {kind} "{name}". {hint}')
        if len(owners) > 1:
            both = " and ".join(f"{owner} ({cls.__module__})" for cls, owner in owners.items())
            raise InputError(f'The {kind} "{name}" is defined by {both}. Rename or remove one.')
        return next(iter(owners))

    def every(self, kind: str) -> dict[str, Any]:
        """The classes of that kind whose names do not clash."""
        named = sorted(self.plugins[kind].items())
        return {name: next(iter(owners)) for name, owners in named if len(owners) == 1}

    def discover(self) -> None:
        """Load the core's own dataset, what is installed, and then the single files."""
        with self._loading("stylecontent", "saved"):
            self.add(Saved)
        entries = entry_points(group="stylecontent")
        for entry in sorted(entries, key=lambda entry: (entry.name != "builtin", entry.name)):
            owner = entry.dist.name if entry.dist else entry.name
            with self._loading(owner, entry.value):
                self._register(entry.load())
        if folder := os.environ.get("STYLECONTENT_PLUGINS"):
            self._discover_files(Path(folder).expanduser().absolute())

    def _discover_files(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(f"STYLECONTENT_PLUGINS={folder} is not a folder. Mend or unset it.")
        # Files are imported by name, so that worker processes can import them too.
        sys.path.append(str(folder))
        for file in sorted(folder.glob("[!._]*.py")):
            with self._loading(str(file), file.name):
                module = importlib.import_module(file.stem)
                if Path(module.__file__ or "") != file:
                    raise ImportError(f'another module is called "{file.stem}"; rename the file')
                self._register(module)
        if (folder / "conf").is_dir():
            self.add_configs(folder / "conf")

    def _register(self, module: ModuleType) -> None:
        """Call the module's hook, or scan it if it has none."""
        manager = pluggy.PluginManager("stylecontent")
        manager.add_hookspecs(Hooks)
        manager.register(module)
        manager.check_pending()
        if manager.hook.register.get_hookimpls():
            manager.hook.register(registry=self)
        else:
            self.scan(module)

    @contextmanager
    def _loading(self, owner: str, source: str) -> Iterator[None]:
        """Credit additions to `owner`, and keep its failure from harming the other plugins."""
        previous, self._owner = self._owner, owner
        try:
            yield
        except (Exception, SystemExit) as error:
            self.problems.append(f"Plugin {source} did not load: {type(error).__name__}: {error}")
        finally:
            self._owner = previous


@cache
def installed() -> Registry:
    """The plugins of this installation."""
    registry = Registry()
    registry.discover()
    return registry


def register(plugin: type[P]) -> type[P]:
    """Make a plugin class that is defined in a notebook or a script available. Also a decorator."""
    installed().add(plugin)
    return plugin
