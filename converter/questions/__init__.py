"""Answers to one question about two places on a map: how far, who sees, which way, who is caught."""
