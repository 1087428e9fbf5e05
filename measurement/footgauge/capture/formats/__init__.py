"""One reader for each file format, chosen by the file's content."""
