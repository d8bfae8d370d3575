"""The HTTP service and its front page."""
