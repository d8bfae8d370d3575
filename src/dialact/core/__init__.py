"""Conversations, tag sets and errors. Standard library only."""
