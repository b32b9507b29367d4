"""The data in the middle: the scene that readers make and the board that writers take."""
