"""One module for each subcommand of `footgauge`."""
