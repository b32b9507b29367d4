"""Sight from cell corner to cell corner, against the walls as drawn."""
