"""Pictures of a board: one drawing, as marks in cells, and its painters for PNG, SVG, PDF and HTML."""
