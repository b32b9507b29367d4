"""Makes the wall finder's weights. Not part of the package: see docs/tracing.md."""
