import sys
from pathlib import Path

from stylecontent import Registry, hookimpl


@hookimpl
def register(registry: Registry) -> None:
    registry.scan(sys.modules[__name__])
    registry.add_configs(Path(__file__).parent / "conf")
