"""From an operator's complete scans to a model of their own."""
