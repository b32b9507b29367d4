"""Makes the wall finder's weights, converter/tracing/walls.onnx. It is not part of the package.

It needs the package's `train` extra, takes about an hour on one core with bfloat16 instructions, and is seeded.

FOLDER holds real maps as MAKER-NAME.webp, each with a .json that has `cell_px` and `walls` as `vttgrid trace --json`
prints them. A wall of kind `other`, such as a hedge, counts neither way. The shipped weights learnt from the 70 maps
that converter/tracing/CREDITS.txt credits.

The network (`model`) has 3.8 million weights and begins as a ResNet-18. It learns from altered crops (`examples`) of
the real maps, and of 3,400 random ones (`layouts`) that are inked or painted here (`painting`).

Judge new weights on makers that --without held back, by the measure in docs/tracing.md.
"""
