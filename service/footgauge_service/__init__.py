"""The HTTP service and the `footgauge` command."""
