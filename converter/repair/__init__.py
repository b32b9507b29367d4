"""Repair: the grid gets the map's connections, while the scene's walls stay as they were drawn."""
