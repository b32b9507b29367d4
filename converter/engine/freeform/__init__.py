"""Movement and sight at any angle, as with string and a ruler. Positions and heights are in cells."""
