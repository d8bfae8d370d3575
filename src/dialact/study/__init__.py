"""Sweeps over settings and seeds, and their reports."""
