"""The entry point of the built-in plugins. It is the same as any other package's."""

from stylecontent import Registry, hookimpl
from stylecontent_plugins import datasets, models, representations, tasks


@hookimpl
def register(registry: Registry) -> None:
    for package in (datasets, representations, models, tasks):
        registry.scan(package)
