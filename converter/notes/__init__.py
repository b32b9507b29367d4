"""The GM's notes file: what a scene export does not carry, kept beside it to outlive a new export.

Each kind of entry has a file, which both applies such entries to a `NotesPart` and writes them into a `Draft`.
"""
