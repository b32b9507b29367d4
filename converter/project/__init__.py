"""A GM's own files as a whole: the project file, checking any of them, and building only what is out of date."""
