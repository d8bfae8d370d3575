"""Model-labelled conversations that say what answers what, and what is still to be done."""
