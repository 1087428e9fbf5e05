"""Sections of a mesh, the measurements taken from them, and their intervals."""
