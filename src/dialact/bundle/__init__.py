"""Model folders: the manifest and the card."""
