"""The engine: range, sight, reach and moves for the tokens on a layout, and the answer to one question."""
