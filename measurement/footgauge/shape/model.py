"""A completion network together with the shape space that it is fitted through."""

import os
from dataclasses import dataclass
from pathlib import Path

from footgauge.capture.scan import Side
from footgauge.errors import ModelError
from footgauge.report import ModelSummary
from footgauge.shape.contract import DOUBT_COUNT
from footgauge.shape.runtime import Completer, Device
from footgauge.shape.space import ShapeSpace
from footgauge.shape.start import LandmarkSolver
from footgauge.tape.measure import Tape

SHIPPED = Path(__file__).parent.parent / "model"
NETWORK_FILE, SHAPES_FILE = "completion.onnx", "shapes.npz"


@dataclass(frozen=True)
class Model:
    completer: Completer
    space: ShapeSpace
    solvers: dict[Side, LandmarkSolver]  # Empty for a network whose points come in no order.

    @classmethod
    def of(cls, completer: Completer, space: ShapeSpace) -> "Model":
        contract = completer.contract
        landmarks = contract.landmarks or {}
        fits = contract.template == space.topology.name
        if landmarks and not (fits and max(map(max, landmarks.values())) < len(space.mean)):
            raise ModelError(
                f"The network's landmarks are for template {contract.template}, and the shape model is "
                f"{space.topology.name}. Give the folder that holds both {NETWORK_FILE} and {SHAPES_FILE}."
            )
        counts = {name: len(weights) for name, weights in (contract.calibration or {}).items()}
        if contract.calibration is not None and counts != dict.fromkeys(Tape._fields, DOUBT_COUNT):
            raise ModelError(f"The model's calibration needs {DOUBT_COUNT} weights for each of {Tape._fields}.")
        return cls(completer, space, {side: LandmarkSolver.prepare(space, at) for side, at in landmarks.items()})

    @property
    def summary(self) -> ModelSummary:
        completer = self.completer
        return ModelSummary(name=completer.contract.name, sha256=completer.sha256, provider=completer.provider)


def read_model(path: os.PathLike[str] | str | None = None, device: Device = "auto") -> Model:
    """Read a model folder, or a lone ONNX file that then goes with the shipped shape model."""
    path = Path(path or SHIPPED)
    network, folder = (path / NETWORK_FILE, path) if path.is_dir() else (path, SHIPPED)
    return Model.of(Completer.load(network, device), ShapeSpace.load(folder / SHAPES_FILE))
