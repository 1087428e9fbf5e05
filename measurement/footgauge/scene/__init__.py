"""The floor, the foot on it, and what the camera saw around it."""
