"""Models that find segments and label them, after Żelasko et al."""
