"""A recording to training pairs, with a report of what was found."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from footgauge_training.evaluation.tables import markdown_table
from footgauge_training.manifest import Pair, name_skipped, write_manifest
from footgauge_training.rig.extrinsics import apart_mm, refine_rig
from footgauge_training.rig.recording import CALIBRATION, Rig, entries, find_walks, read_rig
from footgauge_training.rig.walks import COMPLETE_FILE, prepare_walk, subset_file, subsets
from footgauge_training.run import in_parallel
from footgauge_training.studies.people import split_people
from footgauge_training.studies.results import Row, counted, kept, shown, write_rows

FILES = MANIFEST_FILE, EVENTS_FILE, PLOT_FILE, REFINED_FILE = (
    "manifest.csv",
    "events.csv",
    "contact.png",
    "refined-rig.json",
)
VALIDATION_SHARE, TEST_SHARE = 0.1, 0.2  # FootGait3D's, though of people and not of frames.


@dataclass(frozen=True)
class Prepared:
    coarse: Rig
    refined: Rig
    residuals_mm: dict[str, float]
    walks: list[Row]
    pairs: list[Pair]

    def report(self) -> list[str]:
        cameras = [
            [name, shown(apart_mm(self.coarse, name, camera.pose)), shown(self.residuals_mm.get(name, np.nan))]
            for name, camera in self.refined.cameras.items()
        ]
        written, found = (sum(walk[column] for walk in self.walks) for column in ("frames", "stance_frames"))
        walks = counted(len(self.walks), "walk")
        return [
            f"{walks} gave {len(self.pairs)} pairs, from {written} of {found} frames of stance.",
            markdown_table(["Camera", "Moved by ICP, mm", "RMS from the object, mm"], cameras),
        ]


def prepare_recording(
    recording: Path, out: Path, seed: int, workers: int, people: int | None = None, most_walks: int | None = None
) -> Prepared:
    """Prepare every walk, or those of the first `people`, up to `most_walks`."""
    coarse, folders = read_rig(recording), find_walks(recording)
    chosen = list(dict.fromkeys(folder.parent for folder in folders))[:people]
    folders = [folder for folder in folders if folder.parent in chosen][:most_walks]
    rig, residuals_mm = coarse, dict[str, float]()
    if (recording / CALIBRATION).is_dir():
        rig, residuals_mm = refine_rig(coarse, recording / CALIBRATION)
    else:
        name_skipped(f"refining the poses, as {recording} has no folder called {CALIBRATION}")
    out.mkdir(parents=True, exist_ok=True)
    rig.save(out / REFINED_FILE)
    walks = [walk for walk in in_parallel(_walk, [(rig, each, out) for each in folders], workers, "prepare") if walk]
    splits = split_people((walk["person"] for walk in walks), VALIDATION_SHARE, TEST_SHARE, seed)
    pairs = [
        Pair(frame / subset_file(names), frame / COMPLETE_FILE, walk["person"], len(names), splits[walk["person"]])
        for walk in walks
        for frame in (out / "clouds" / walk["person"] / walk["walk"] / name for name in walk["written"])
        for names in subsets(rig)
    ]
    if not pairs:
        raise ValueError(f"no walk in {recording} has a usable frame")
    write_manifest(out / MANIFEST_FILE, pairs)
    write_rows(out / EVENTS_FILE, [{k: v for k, v in walk.items() if not isinstance(v, list)} for walk in walks])
    _plot_contact(out / PLOT_FILE, walks)
    return Prepared(coarse, rig, residuals_mm, walks, pairs)


def _walk(rig: Rig, folder: Path, out: Path) -> Row | None:
    clouds = out / "clouds" / folder.parent.name / folder.name
    try:
        # ICP's last digits vary with the number of threads, and must not undo finished work.
        poses = [camera.pose.round(2).tolist() for camera in rig.cameras.values()]
        stated = rig.model_dump(exclude={"cameras": {"__all__": {"to_rig_mm"}}})
        inputs = [poses, stated, *(entries(folder / name) for name in rig.cameras)]
        found = kept(clouds / "walk.json", inputs, prepare_walk, rig, folder, clouds)
    except ValueError as error:
        name_skipped(f"{folder}: {error}")
        return None
    return {"person": folder.parent.name, "walk": folder.name, **found, "frames": len(found["written"])}


def _plot_contact(path: Path, walks: list[Row]) -> None:
    figure = Figure(figsize=(7, 3.5), layout="constrained")
    axes = figure.subplots()
    for walk in walks:
        start = walk["heel_strike_ms"]
        (line,) = axes.plot(np.array(walk["times_ms"]) - start, np.array(walk["contact_mm2"]) / 100, linewidth=1)
        axes.plot([0, walk["toe_off_ms"] - start], [0, 0], "^", color=line.get_color())
    axes.set(title="Heel strike and toe-off in each walk", xlabel="ms from heel strike", ylabel="contact, cm²")
    figure.savefig(path, dpi=90)
