"""Rooms, cameras and the faults of depth sensors."""
