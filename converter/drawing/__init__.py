"""One description of a board's drawing, as marks in cells. The picture writers paint it and know no rules."""
