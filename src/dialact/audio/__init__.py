"""Recordings to timed words with speakers. The libraries of the audio extra stay in here."""
