"""POST /v1/sizes: measure once, size many products."""

from typing import Annotated

from fastapi import APIRouter, Body, Request
from pydantic import SkipValidation

from footgauge.sizing import Recommendation, SizeRequest, recommend
from footgauge_service import paths

router = APIRouter(tags=["sizes"])

EXAMPLE = {"feet": [{"length_mm": 270, "width_mm": 101}], "in_stock": ["42", "43", "44"]}


@router.post(paths.SIZES, response_description="The size")
def recommend_size(
    request: Request, wanted: Annotated[SizeRequest, SkipValidation, Body(examples=[EXAMPLE])]
) -> Recommendation:
    """Size one or two feet, from typed numbers or from measurement replies passed back as they came."""
    # The library validates the body, so that its errors read alike over HTTP, in Python and on the command line.
    return recommend(wanted, request.app.state.charts)
