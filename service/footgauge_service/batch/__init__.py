"""The work behind `footgauge measure`: finding scans, measuring them on every core, and listing the results."""
