"""The entry point of the built-in plugins. It is the same as any other package's."""

from stylecontent import Registry, hookimpl
from stylecontent_plugins import datasets, models, representations, tasks
from stylecontent_plugins.catalogue import DOWNLOADS
from stylecontent_plugins.forms.arrays import ArraysForm
from stylecontent_plugins.forms.files import ImagesForm, SoundsForm
from stylecontent_plugins.forms.font import FontForm
from stylecontent_plugins.forms.landmarks import LandmarksForm
from stylecontent_plugins.forms.table import TableForm
from stylecontent_plugins.forms.video import VideoForm


@hookimpl
def register(registry: Registry) -> None:
    for package in (datasets, representations, models, tasks):
        registry.scan(package)
    for form in (TableForm(), ArraysForm(), ImagesForm(), SoundsForm(), FontForm(), VideoForm()):
        registry.add_form(form)
    registry.add_form(LandmarksForm())  # After ImagesForm, since a later form is tried first.
    for download in DOWNLOADS:
        registry.add_download(download)
