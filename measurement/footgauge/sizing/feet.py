"""The feet to size: typed numbers, or a measurement passed back."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, Discriminator, Field, Tag, model_validator

from footgauge.report import Estimate, MeasuredFoot
from footgauge.sizing.answer import Recommendation
from footgauge.sizing.chart import GIRTH_SHARE, WIDTH_SHARE
from footgauge.sizing.ladder import MAX_LENGTH_MM, MIN_LENGTH_MM
from footgauge.sizing.options import SizingOptions
from footgauge.sizing.validation import Input, check_range

MAX_HALF_INTERVAL_MM = 60

_REPLY_KEYS = {*MeasuredFoot.model_fields, *Recommendation.model_fields, "outputs"}


class Foot(Input):
    """A standing foot, in millimetres."""

    # The limits are only stated here; the check below enforces them, with a hint about units.
    length_mm: float = Field(json_schema_extra={"minimum": MIN_LENGTH_MM, "maximum": MAX_LENGTH_MM})
    length_low_mm: float | None = Field(None, description="With length_high_mm, the 90% interval")
    length_high_mm: float | None = None
    width_mm: float | None = None
    ball_girth_mm: float | None = Field(None, description="As a scan reports it")
    tape_girth_mm: float | None = Field(None, description="As a tape around the ball joints reads it")

    @model_validator(mode="after")
    def _is_a_foot(self) -> Self:
        length = self.length_mm
        check_range("length_mm", length, MIN_LENGTH_MM, MAX_LENGTH_MM)
        if (self.length_low_mm is None) != (self.length_high_mm is None):
            raise ValueError("give both length_low_mm and length_high_mm, or neither")
        if self.ball_girth_mm is not None and self.tape_girth_mm is not None:
            raise ValueError("give ball_girth_mm or tape_girth_mm, not both")
        limits = {
            "length_low_mm": (length - MAX_HALF_INTERVAL_MM, length),
            "length_high_mm": (length, length + MAX_HALF_INTERVAL_MM),
            "width_mm": (WIDTH_SHARE[0] * length, WIDTH_SHARE[1] * length),
            **dict.fromkeys(["ball_girth_mm", "tape_girth_mm"], (GIRTH_SHARE[0] * length, GIRTH_SHARE[1] * length)),
        }
        for field, (low_mm, high_mm) in limits.items():
            if (value := getattr(self, field)) is not None:
                check_range(field, value, low_mm, high_mm)
        return self


class SizedMeasurements(BaseModel):
    """The measurements that a size rests on."""

    length: Estimate
    width: Estimate | None = None
    ball_girth: Estimate | None = None


class ScannedFoot(BaseModel):
    """A measurement reply, as it came. Its other fields are ignored."""

    measurements: SizedMeasurements

    @model_validator(mode="after")
    def _is_a_foot(self) -> Self:
        Foot.model_validate(dict(self.as_foot()))
        return self

    def as_foot(self) -> Foot:
        return scanned_foot(self.measurements.length, self.measurements.width, self.measurements.ball_girth)


def scanned_foot(length: Estimate, width: Estimate | None, ball_girth: Estimate | None) -> Foot:
    """Unchecked, because the range checks are there to catch typing."""
    return Foot.model_construct(
        length_mm=length.mm,
        length_low_mm=length.low_mm,
        length_high_mm=length.high_mm,
        width_mm=width.mm if width else None,
        ball_girth_mm=ball_girth.mm if ball_girth else None,
    )


def _kind_of_foot(foot: Any) -> str:
    scanned = isinstance(foot, ScannedFoot) or (isinstance(foot, dict) and "measurements" in foot)
    return "<scanned>" if scanned else "<typed>"


_AnyFoot = Annotated[
    Annotated[Foot, Tag("<typed>")] | Annotated[ScannedFoot, Tag("<scanned>")], Discriminator(_kind_of_foot)
]


class SizeRequest(SizingOptions):
    """One or two feet, and the options. A measurement reply may also stand in for the whole request."""

    feet: list[_AnyFoot] = Field(min_length=1, max_length=2)

    @model_validator(mode="before")
    @classmethod
    def _wrap_a_reply(cls, body: Any) -> Any:
        if isinstance(body, dict) and "measurements" in body and "feet" not in body:
            return {"feet": [body]} | {key: value for key, value in body.items() if key not in _REPLY_KEYS}
        return body
