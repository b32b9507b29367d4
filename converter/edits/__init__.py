"""What the GM changes in a scene before it is put on the grid. Each edit returns a new scene."""
