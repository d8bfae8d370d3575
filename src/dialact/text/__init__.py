"""The normaliser, tag coding and windowing that training and inference share."""
