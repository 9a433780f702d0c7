"""The entry point of the built-in plugins. It is the same as any other package's."""

from stylecontent import Registry, hookimpl
from stylecontent_plugins import datasets, models, representations, tasks
from stylecontent_plugins.catalogue import DOWNLOADS


@hookimpl
def register(registry: Registry) -> None:
    for package in (datasets, representations, models, tasks):
        registry.scan(package)
    for download in DOWNLOADS:
        registry.add_download(download)
