"""What the network's scores say about the thing in view."""

from typing import Literal, get_args

Subject = Literal["standing", "heel_lifted", "heel_covered", "shoe", "other"]
SUBJECTS: tuple[Subject, ...] = get_args(Subject)
# Logits of the subjects and of a left foot, the log of the completion's expected error in mm, and the tilt in radians.
SCORES = (*SUBJECTS, "left", "log_error", "tilt")
