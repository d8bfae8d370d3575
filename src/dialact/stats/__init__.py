"""Statistics over runs, and of corpora."""
