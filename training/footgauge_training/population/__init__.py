"""Generated feet that share one topology."""
