"""Plane geometry on whole arrays. A segment is a row `[ax, ay, bx, by]`; a point is a row `[x, y]`."""
