"""The engine that annotates: a layout and a rule set become a board, with range, sight, reach and moves."""
