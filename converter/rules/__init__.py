"""Rule sets: data files, their options and their stats. They know no file format and no geometry."""
