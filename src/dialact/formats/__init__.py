"""Readers and writers of transcript files."""
