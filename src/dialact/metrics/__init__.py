"""Scores for segmentation and recognition."""
