"""One recorded walk to the clouds of its stance phase."""

from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from footgauge_training.manifest import MIN_POINTS, name_skipped, write_cloud
from footgauge_training.rig.recording import Rig, frame_at, list_frames
from footgauge_training.rig.stance import Stance, find_stance, without_swing_foot

FLOOR_MM = 6.0  # Seen from above, what is lower is the floor, its noise, or a reflection in the plate.
COMPLETE_FILE = "complete.ply"


def subsets(rig: Rig) -> list[tuple[str, ...]]:
    """Every two or more of the cameras above the plate: eleven, of four cameras."""
    above = [name for name in rig.cameras if name != rig.below]
    return [names for count in range(len(above), 1, -1) for names in combinations(above, count)]


def subset_file(names: tuple[str, ...]) -> str:
    return f"{'-'.join(names)}.ply"


def prepare_walk(rig: Rig, walk: Path, out: Path) -> dict[str, Any]:
    """Write a folder of clouds for each frame of stance, and return the events. Raises ValueError for a bad walk."""
    frames = {name: list_frames(walk / name) for name in rig.cameras}
    from_below = {}
    for time_ms, path in frames[rig.below].items():
        try:
            from_below[time_ms] = rig.in_zone(rig.cameras[rig.below].read(path))
        except ValueError as error:
            name_skipped(error)
    if not from_below:
        raise ValueError(f"no frame of {rig.below} can be read")
    times_ms, stance, written = list(from_below), find_stance(rig, list(from_below.values())), []
    for time_ms in times_ms[stance.first : stance.last + 1]:
        try:
            views = _stance_views(rig, stance, frames, time_ms)
        except ValueError as error:
            name_skipped(f"{walk} at {time_ms:.0f} ms: {error}")
            continue
        folder = out / frames[rig.below][time_ms].stem
        write_cloud(folder / COMPLETE_FILE, np.concatenate(list(views.values())))
        for names in subsets(rig):
            write_cloud(folder / subset_file(names), np.concatenate([views[name] for name in names]))
        written.append(folder.name)
    return {
        "heel_strike_ms": times_ms[stance.first],
        "toe_off_ms": times_ms[stance.last],
        "stance_frames": stance.last + 1 - stance.first,
        "written": written,
        "times_ms": times_ms,
        "contact_mm2": stance.contact_mm2.tolist(),
    }


def _stance_views(
    rig: Rig, stance: Stance, frames: dict[str, dict[float, Path]], time_ms: float
) -> dict[str, np.ndarray]:
    views = {}
    for name, camera in rig.cameras.items():
        if not (path := frame_at(frames[name], time_ms, rig.max_skew_ms)):
            raise ValueError(f"{name} has no frame within max_skew_ms, {rig.max_skew_ms:g}")
        points = rig.in_zone(camera.read(path))
        views[name] = points if camera.is_below else points[points[:, 2] > FLOOR_MM]
        if len(views[name]) < MIN_POINTS:
            raise ValueError(f"{name} sees nothing in the zone")
    # The swing leg may hide the foot from one camera, which is the very case that the pairs are for.
    views = without_swing_foot(rig, stance, views)
    if blind := [names for names in subsets(rig) if sum(len(views[name]) for name in names) < MIN_POINTS]:
        raise ValueError(f"the foot is hidden from {' and '.join(blind[0])}")
    return views
