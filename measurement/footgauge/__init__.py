"""One depth scan of a foot in, a shoe size out."""
