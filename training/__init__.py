"""Makes the wall finder's weights, converter/tracing/walls.onnx. It is not part of the package.

    python -m pip install -e ".[train]"
    python -m training FOLDER

That takes about an hour, on one core with bfloat16 instructions, and is seeded. FOLDER holds real maps as
MAKER-NAME.webp, each with a .json that has `cell_px` and `walls` as `vttgrid trace --json` prints them. A wall of kind
`other`, such as a hedge, counts neither way. The shipped weights had the 70 maps of converter/tracing/CREDITS.txt.

The network (`model`) has 3.8 million weights and begins as a ResNet-18. It learns from altered crops (`examples`) of
the real maps, and of 3,400 random ones (`layouts`) that are inked or painted here (`painting`).

Judge new weights on makers that `--without` held back. Each picture is resized, cropped, saved as a JPEG and traced on
its true grid, and a stretch of wall is right within 0.35 cell of a true wall, door or window. On 28 maps of six such
collections, the shipped weights' F1 by length has a median of 0.86, and is 0.51 at worst. They find 38% of the doors
within 0.7 cell, and 47% of the doors that they mark are doors.
"""
