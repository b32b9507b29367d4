"""Bytes in and out: decoding, parsing, schemas and safe writing. Nothing here knows what a map is."""
