"""Scoring a model on simulated captures of feet that it was not trained on."""
