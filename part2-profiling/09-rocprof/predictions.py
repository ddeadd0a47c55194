"""The questions that chapter 9 asks before it answers them."""

from gpulab.notebook import Prediction

WHERE = Prediction(
    "Where do you think most of the time goes?",
    "Copying the image",
    "Every call of `on_gpu` copies the image to the GPU and back. The trace will show what that costs.",
    choices=("Allocating and freeing memory", "Copying the image", "Launching the kernels", "Running the kernels"),
)
BLOCKS = Prediction(
    "How many blocks did this launch of `transpose` have?",
    16_384,
    "`Grid_Size` counts threads. There are 4096 / 32 = 128 blocks along X, and 1024 / 8 = 128 along Y.",
    unit="blocks",
)
RESIDENT = Prediction(
    "How long should version 2 take on the same card?",
    15,
    "Two copies are left. They take 2.8 ms, and the kernels still take 12.6 ms.",
    unit="ms",
    within=0.15,
)
PASSES = Prediction(
    "The tile is `float tile[32][32]`. A wave reads `tile[x][y]`, where `x` is the lane and `y` is the same in all "
    "32 lanes. How many passes does that read take?",
    32,
    "The lanes are 32 floats apart, so they all use the same bank, which serves one word in each pass.",
    unit="passes",
)
INNOCENT = Prediction(
    "Two of these kernels waste work. Which one shows no sign of it?",
    "smooth",
    "It executes the most instructions, but it also has the most work, with 25 loads for each pixel. It has one "
    "thread for each pixel, and no scratch. Check those two things for the other kernels.",
    choices=("subtract_dark", "smooth", "apply_curve"),
)
