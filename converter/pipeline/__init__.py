"""The steps in order: read, edit, repair, rasterise, annotate, write."""
