"""Users' text in a CSV file."""

FORMULA_STARTS = ("=", "+", "-", "@")


def as_cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a quote in front."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(FORMULA_STARTS) else value
