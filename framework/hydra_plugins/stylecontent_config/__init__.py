"""Serves each plugin's parameters to Hydra as a config, without touching its global ConfigStore.

Hydra imports this module in every application, so stylecontent itself is imported only on use.
"""

import sys
from typing import Any

from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.object_type import ObjectType
from hydra.plugins.config_source import ConfigLoadError, ConfigResult, ConfigSource
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import OmegaConf


class PluginSource(ConfigSource):
    @staticmethod
    def scheme() -> str:
        return "stylecontent"

    def available(self) -> bool:
        return True

    def load_config(self, config_path: str) -> ConfigResult:
        node = self._node(config_path)
        if node is None:
            raise ConfigLoadError(f"Config not found: {config_path}")
        return ConfigResult(
            self.provider, self.full_path(), OmegaConf.create(node), {"package": None}
        )

    def is_config(self, config_path: str) -> bool:
        return self._node(config_path) is not None

    def is_group(self, config_path: str) -> bool:
        from stylecontent.registry import KINDS

        return config_path.rstrip("/") in ("", *KINDS)

    def _node(self, config_path: str) -> dict[str, Any] | None:
        from stylecontent.configs import generated

        return generated(config_path.removesuffix(".yaml"))

    def list(self, config_path: str, results_filter: ObjectType | None) -> list[str]:
        from stylecontent.registry import KINDS, installed

        if not config_path:
            return [] if results_filter == ObjectType.CONFIG else sorted(KINDS)
        if results_filter == ObjectType.GROUP:
            return []
        return sorted(installed().plugins.get(config_path.rstrip("/"), []))


class PluginSearchPath(SearchPathPlugin):
    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        configs = sys.modules.get("stylecontent.configs")
        paths = [element.path.removeprefix("file://") for element in search_path.get_path()]
        if configs and str(configs.CONF) in paths:
            for folder in configs.extra_folders():
                search_path.append("stylecontent", f"file://{folder}")
            search_path.append("stylecontent", "stylecontent://plugins")
