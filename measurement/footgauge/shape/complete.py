"""The network's view of a partial foot."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from footgauge.capture.scan import Side
from footgauge.scene.isolated import MIRROR
from footgauge.shape.model import Model
from footgauge.shape.normalize import normalize
from footgauge.shape.space import Shape
from footgauge.shape.subjects import SUBJECTS, Subject


@dataclass(frozen=True)
class Completion:
    points_mm: np.ndarray  # In the frame of the points that went in.
    scores: dict[str, float]  # Whichever of `subjects.SCORES` the network gives.

    @property
    def chances(self) -> dict[Subject, float]:
        """How likely each kind of subject is. A network that does not say is taken to see a standing foot."""
        logits = [self.scores.get(subject, 0 if subject == "standing" else -np.inf) for subject in SUBJECTS]
        return dict(zip(SUBJECTS, softmax(logits).tolist(), strict=True))

    def as_right_foot(self, side: Side) -> np.ndarray:
        return self.points_mm * MIRROR if side == "left" else self.points_mm

    def shape(self, model: Model, side: Side, upright: bool) -> Shape:
        """For an ordered network: the nearest shape, with a left foot mirrored."""
        return model.solvers[side].solve(self.as_right_foot(side), upright)


def complete(model: Model, points_mm: np.ndarray) -> Completion:
    """Complete (n, 3) points that stand on z = 0, and whose every prefix is an even sample."""
    normalized, rotation, centre = normalize(points_mm, model.completer.contract.input_points)
    completed, scores = model.completer.complete(normalized[None])
    return Completion(completed[0] @ rotation + centre, {name: float(score[0]) for name, score in scores.items()})
