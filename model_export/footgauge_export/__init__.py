"""SnowflakeNet in torch, and its conversion to ONNX."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from footgauge_export.chamfer import chamfer_l1
    from footgauge_export.checkpoint import load_checkpoint, save_checkpoint
    from footgauge_export.config import SLIM, NetworkConfig
    from footgauge_export.export import export_onnx, write_contract
    from footgauge_export.network import SnowflakeNet
    from footgauge_export.restore import restore_network

__all__ = [
    "SLIM",
    "NetworkConfig",
    "SnowflakeNet",
    "chamfer_l1",
    "export_onnx",
    "load_checkpoint",
    "restore_network",
    "save_checkpoint",
    "write_contract",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command can give its help, or ask for the extra, without torch."""
    if name in __all__:
        for module_name in ("config", "network", "chamfer", "checkpoint", "export", "restore"):
            module = import_module(f"{__name__}.{module_name}")
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
