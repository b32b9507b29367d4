"""Rasterising: a scene's walls and areas become terrain, steps and edges, and tokens get their cells."""
