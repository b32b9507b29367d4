from hypothesis import settings

from tests.browser import browser  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")
