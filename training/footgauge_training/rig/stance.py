"""When the foot is on the plate, and which readings are that foot's."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from footgauge.geometry import principal_axes
from footgauge_training.rig.recording import Rig

CELL_MM = 5.0  # Of the plan view. Counting cells, not points, makes the limits hold for any camera.
CONTACT_LAYER_MM = (-6.0, 3.0)
MIN_CONTACT_MM2 = 100.0
MIN_STANCE_FRAMES = 3
MAX_PRINT_MM = (380.0, 170.0)  # Along and across; anything larger is two feet.
MAX_OVERHANG_MM = 50.0  # How far the ankle and the shin may stand out sideways from the footprint.
_TOUCHING = np.ones((3, 3))


@dataclass(frozen=True)
class Stance:
    contact_mm2: np.ndarray  # For each frame.
    first: int  # Heel strike.
    last: int  # Toe-off.
    footprint: np.ndarray  # The plan view's cells that bore weight at any time.


def _cells(rig: Rig, points_mm: np.ndarray) -> tuple[np.ndarray, ...]:
    return tuple(((points_mm[:, :2] - rig.zone_mm[0][:2]) // CELL_MM).astype(int).T)


def _plan(rig: Rig, points_mm: np.ndarray) -> np.ndarray:
    plan = np.zeros((np.ptp(rig.zone_mm, axis=0)[:2] // CELL_MM + 1).astype(int), bool)
    plan[_cells(rig, points_mm)] = True
    return plan


def _along_and_across(footprint: np.ndarray, plan: np.ndarray) -> np.ndarray:
    """Where `plan`'s cells lie in the footprint's own axes, in mm."""
    middle, axes = principal_axes(np.argwhere(footprint))
    return (np.argwhere(plan) - middle) @ axes[::-1].T * CELL_MM


def find_stance(rig: Rig, from_below: list[np.ndarray]) -> Stance:
    """The longest spell of readings in a thin layer at the plate. Raises ValueError if it is not one whole stance."""
    low, high = CONTACT_LAYER_MM
    contact = np.array([_plan(rig, points[(points[:, 2] > low) & (points[:, 2] < high)]) for points in from_below])
    contact &= ~ndimage.binary_dilation(contact[0] & contact[-1], _TOUCHING)  # Dust and scratches.
    area = contact.sum((1, 2)) * CELL_MM**2
    touching = area >= MIN_CONTACT_MM2
    touching[1:-1] |= touching[:-2] & touching[2:]  # One blank frame does not end a stance.
    spells = [spell for (spell,) in ndimage.find_objects(ndimage.label(touching)[0])]
    spell = max(spells, key=lambda each: each.stop - each.start, default=slice(0, 0))
    if spell.stop - spell.start < MIN_STANCE_FRAMES:
        raise ValueError("no foot lands on the plate and leaves it")
    if spell.start == 0 or spell.stop == len(area):
        raise ValueError("the recording must start before heel strike and end after toe-off")
    footprint = contact[spell].sum(0) > 1
    if not footprint.any() or (np.ptp(_along_and_across(footprint, footprint), axis=0) > MAX_PRINT_MM).any():
        raise ValueError("what touches the plate is not one foot")
    return Stance(area, spell.start, spell.stop - 1, footprint)


def without_swing_foot(rig: Rig, stance: Stance, views: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Keep what stands over the footprint, out to the gap between the feet. Raises ValueError if there is no gap.

    The gap is followed in the plan view, so a foot may turn out, and the walk may go in any direction.
    """
    labels = ndimage.label(_plan(rig, np.concatenate(list(views.values()))), _TOUCHING)[0]
    kept = np.isin(labels, labels[stance.footprint]) & (labels > 0)
    own, reached = (_along_and_across(stance.footprint, plan)[:, 1] for plan in (stance.footprint, kept))
    if ((reached < own.min() - MAX_OVERHANG_MM) | (reached > own.max() + MAX_OVERHANG_MM)).any():
        raise ValueError("there is no gap between the feet")
    return {name: points[kept[_cells(rig, points)]] for name, points in views.items()}
