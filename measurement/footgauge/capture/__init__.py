"""File formats to points in millimetres."""
