"""Models that label one given sentence, after Duran et al."""
