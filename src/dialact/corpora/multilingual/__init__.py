"""Conversations in other languages, with the `general` tag set."""
