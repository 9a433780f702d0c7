"""Which code and which libraries decide a result."""

import ast
import importlib.util
import inspect
import sys
import sysconfig
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from pathlib import Path
from typing import Any
from uuid import uuid4

from stylecontent.digests import digest
from stylecontent.registry import STARTED

CORE = Path(__file__).parent
# The modules that can change a job's numbers. The others plan, launch, track and show jobs; all
# that they hand to one is its config, which is in its id already.
DECISIVE = (
    "archive",
    "blas",
    "cache",
    "chain",
    "contracts",
    "digests",
    "jobs",
    "records",
    "runner",
    "samples",
    "saved",
    "settings",
    "setup",
)
LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "scikit-image", "pillow", "colour-science")
LIBRARY_MODULES = ("sklearn", "skimage", "PIL", "colour")
SITE = tuple({sysconfig.get_path("purelib"), sysconfig.get_path("platlib")})
THIS_PROCESS = uuid4().hex


@cache
def lineage(*components: tuple[str, tuple[Any, ...]]) -> dict[str, Any]:
    """The provenance of a run, given the classes and functions of each of its components."""
    code = {"core": core_digest()} | {kind: code_digest(*items) for kind, items in components}
    libraries = versions(*(item for _, items in components for item in items))
    return {"code": code, "versions": libraries, "lineage": digest(code, libraries)}


@cache
def core_digest() -> str:
    return digest({name: CORE / f"{name}.py" for name in DECISIVE})


@cache
def code_digest(*objects: Any) -> str:
    """Hash the source of classes and functions, with every local module that they import."""
    modules = local_modules(item.__module__ for item in objects)
    typed = [id(item) for item in objects if module_file(item.__module__) is None]
    edited = any(
        name in sys.modules and STARTED < file.stat().st_mtime < time.time()
        for name, file in modules.items()
    )
    # What runs may not be what is on disk: it was typed into a notebook, or edited after its
    # import. Then no other process may reuse the result.
    return digest(modules, [THIS_PROCESS, typed] if typed or edited else None)


def refresh() -> None:
    """Read the plugins' source again. A notebook lives through edits."""
    for function in (lineage, code_digest, versions, module_file, imports):
        function.cache_clear()


@cache
def versions(*objects: Any) -> dict[str, str]:
    """The numerical libraries, and any other installed package that the objects' code imports."""
    modules = local_modules(item.__module__ for item in objects)
    imported = {name.partition(".")[0] for module in modules for name in imports(module)}
    names = {*LIBRARIES, *imported} - {*sys.stdlib_module_names, *modules, "stylecontent"}
    return {name: found for name in sorted(names) if (found := installed_version(name))}


@cache
def installed_version(name: str) -> str | None:
    with suppress(PackageNotFoundError):
        return version(name)
    if name in LIBRARY_MODULES:
        return None
    # Slow, and needed only where a package is imported by another name than its own.
    return next(map(version, packages_distributions().get(name, [])), None)


def local_modules(roots: Iterable[str]) -> dict[str, Path]:
    """The source of `roots`, and of what they import from their own package or outside the site."""
    waiting = list(roots)
    packages = {name.partition(".")[0] for name in waiting}
    found: dict[str, Path] = {}
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        if name in found or top == "stylecontent" or top in sys.stdlib_module_names:
            continue
        file = module_file(name)
        if file and (top in packages or not str(file).startswith(SITE)):
            found[name] = file
            waiting += [*imports(name), name.rpartition(".")[0] or name]
    return found


@cache
def module_file(name: str) -> Path | None:
    """Where a module's source lies, found without importing it."""
    if name in sys.modules and (file := getattr(sys.modules[name], "__file__", None)):
        return Path(file) if file.endswith(".py") else None
    top, *rest = name.split(".")
    with suppress(ImportError, ValueError):
        if spec := importlib.util.find_spec(top):
            if not rest and spec.origin and spec.origin.endswith(".py"):
                return Path(spec.origin)
            for folder in spec.submodule_search_locations or [] if rest else []:
                stem = Path(folder, *rest)
                for source in (stem / "__init__.py", stem.with_suffix(".py")):
                    if source.is_file():
                        return source
    return None


@cache
def imports(name: str) -> list[str]:
    """Every name that a module imports, inside its functions too."""
    file = module_file(name)
    assert file is not None
    package = name if file.name == "__init__.py" else name.rpartition(".")[0]

    def walk(statements: Iterable[Any]) -> Iterator[str]:
        for node in statements:
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield base
                yield from (f"{base}.{alias.name}" for alias in node.names)
            for block in ("body", "orelse", "finalbody", "handlers", "cases"):
                yield from walk(getattr(node, block, []))

    with suppress(SyntaxError, ImportError):  # The run itself reports a module that is broken.
        return list(walk(ast.parse(file.read_bytes()).body))
    return []


def defining(function: Any) -> Any:
    """The function or class whose source stands for a callable."""
    function = getattr(function, "func", function)
    return function if inspect.isroutine(function) else type(function)
