"""Trains the scorer of links and follow-ups."""
