"""The experiments of the two papers that footgauge builds on."""
