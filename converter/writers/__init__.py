"""Writers turn a scene, or its board, into the bytes of a file. They never touch the disk themselves."""
