"""Recipes that turn published corpora into segment records."""
