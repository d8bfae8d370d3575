"""Tags a tree of files, on this machine or on a Ray cluster."""
