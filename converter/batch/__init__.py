"""Doing one piece of work on many scenes: listing them, sharing them among processes, and reporting."""
