"""Whether a reconstruction may be turned into a size. Each refusal tells a shopper what to do."""

from footgauge.errors import FootgaugeError, RescanCode
from footgauge.scene.isolated import IsolatedFoot
from footgauge.shape.complete import Completion
from footgauge.shape.evidence import Evidence
from footgauge.shape.subjects import Subject
from footgauge.tape.measure import Tape

LENGTH_RANGE_MM = (105.0, 350.0)
# Shares of the length, wider than any survey's extremes.
WIDTH_RANGE, INSTEP_RANGE = (0.28, 0.5), (0.15, 0.36)
MAX_SPACING_MM = 4.8  # Coarser rays than this miss a toe.
MAX_DISTANCE_MM = 1300.0
MIN_STANDING_CHANCE = 0.5
SHOE_WARNING_CHANCE = 0.15
MAX_RESIDUAL_MM = 2.5
MAX_STRAY_SHARE = 0.12
MAX_TRESPASS_SHARE = 0.06
MAX_STRANGENESS = 16.0  # Feet score 4 to 10.
HEEL_SEEN, TOES_SEEN = 0.06, 0.04  # Shares of the length that may lie past the last reading.
MAX_TOES_UNSEEN = 0.08
MAX_LENGTH_SPREAD_MM = 4.5  # Any more, and one answer in ten is a whole size off.

NO_FOOT = "No foot was found. Stand with bare or socked feet on a clear floor, and point the phone at one foot."
BEST_VIEW = "to the little toe's side of the foot, at knee height"  # From the camera-position study.
MOVE_FOR_HEEL = f"The heel is hidden. Move the phone {BEST_VIEW}, until the heel shows."
MOVE_FOR_TOES = f"The toes are hidden. Move the phone {BEST_VIEW}, until the toes show."
NOT_STANDING: dict[Subject, tuple[RescanCode, str]] = {
    "shoe": ("no_foot", "This looks like a shoe. Take it off, and scan your foot bare or in a thin sock."),
    "heel_lifted": ("not_standing", "The heel looks lifted. Stand with your weight on the whole foot."),
    "heel_covered": ("poor_view", "Something covers the heel. Roll your trouser leg up above the ankle."),
}


class NotAFootError(FootgaugeError):
    """What was picked out of the scan is no foot, so the next candidate may be tried."""

    def __init__(self, code: RescanCode = "no_foot", detail: str = NO_FOOT) -> None:
        super().__init__(code, detail)


class SpoiltFootError(FootgaugeError):
    """The foot itself is not fit to be measured, so no other scan of it can help."""


def check_range(foot: IsolatedFoot, completion: Completion) -> None:
    """Refuse, before any fitting, a foot that is too far to measure."""
    if (sight := foot.sight) and completion.chances["other"] < MIN_STANDING_CHANCE:
        coarse = foot.floor_sd_mm is not None and sight.picture.spacing_mm > MAX_SPACING_MM
        if coarse or sight.picture.viewpoint.distance_mm > MAX_DISTANCE_MM:
            raise FootgaugeError("too_far", "The foot is too far away. Hold the phone about half a metre from it.")


def check_fit(completion: Completion, evidence: Evidence) -> None:
    """Refuse what is not a whole standing foot, or a surface that does not explain the scan."""
    chances = completion.chances
    subject = "standing" if chances.pop("standing") > MIN_STANDING_CHANCE else max(chances, key=chances.__getitem__)
    shaped = evidence.strangeness < MAX_STRANGENESS and evidence.residual_mm < MAX_RESIDUAL_MM
    explained = evidence.stray_share < MAX_STRAY_SHARE and evidence.trespass_share < MAX_TRESPASS_SHARE
    # The network may take a foot without its toes for something else, though the fit knows it.
    if subject == "standing" or (shaped and explained):
        for end, part in ((evidence.toes, "The toes are"), (evidence.heel, "The heel is")):
            if end.cut_off:
                raise FootgaugeError("foot_cut_off", f"{part} missing from the scan. Move back to show the whole foot.")
    if subject == "other":
        raise NotAFootError
    if subject != "standing":
        raise SpoiltFootError(*NOT_STANDING[subject])
    if not shaped:
        raise FootgaugeError("no_foot", NO_FOOT)
    if not explained:
        raise FootgaugeError(
            "poor_view", "The foot's outline is unclear. Leave a hand's width of clear floor around it and scan again."
        )


def check_proportions(tape: Tape) -> None:
    """Refuse measurements that no foot has."""
    ranges = zip(
        (tape.length, tape.width / tape.length, tape.instep_height / tape.length),
        (LENGTH_RANGE_MM, WIDTH_RANGE, INSTEP_RANGE),
        strict=True,
    )
    if not all(low < value < high for value, (low, high) in ranges):
        raise FootgaugeError("no_foot", NO_FOOT)


def check_enough_seen(spreads_mm: Tape, evidence: Evidence) -> None:
    """Refuse a length that is too uncertain to choose a size by."""
    if evidence.toes.unseen > MAX_TOES_UNSEEN:
        raise FootgaugeError("poor_view", MOVE_FOR_TOES)
    if not spreads_mm.length < MAX_LENGTH_SPREAD_MM:
        if evidence.heel.unseen > HEEL_SEEN:
            raise FootgaugeError("poor_view", MOVE_FOR_HEEL)
        if evidence.toes.unseen > TOES_SEEN:
            raise FootgaugeError("poor_view", MOVE_FOR_TOES)
        raise FootgaugeError("poor_view", f"The scan is unclear. Move the phone {BEST_VIEW}, and hold it still.")


def subject_warnings(completion: Completion) -> list[str]:
    if completion.chances["shoe"] > SHOE_WARNING_CHANCE:
        return ["This may be a shoe or a very thick sock, which would make the size too large."]
    return []
