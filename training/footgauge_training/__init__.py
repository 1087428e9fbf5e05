"""Population, sensor simulator, training and evaluation."""
