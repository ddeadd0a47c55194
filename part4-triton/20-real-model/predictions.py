from gpulab.notebook import Prediction

FLOOR = Prediction(
    "The model has 135 million weights of 2 bytes each, and a Radeon PRO W7900 is rated at 864 GB/s. At most how many "
    "tokens can it make in a second?",
    3200,
    "Each token reads 0.27 GB, and 864 / 0.27 is 3,200.",
    unit="tokens",
    within=0.1,
)
PREFILL = Prediction(
    "In the recorded run, a prompt of 16 tokens takes 33 ms. How long does a prompt of 2,048 tokens take?",
    "About as long",
    "The time is the host's, and the host launches about as many kernels for a long prompt as for a short one.",
    choices=("About as long", "About 10 times as long", "About 128 times as long"),
)
NO_HOST = Prediction(
    "Suppose that launches cost the host nothing, and the kernels stay as they are. How many times as fast would the "
    "recorded decode step become?",
    10,
    "Only the kernels' own 2.5 ms would be left, of the 25.",
    unit="times",
    within=0.2,
)
LAUNCHES = Prediction(
    "Look at the picture of a layer again. With joined products and the course's kernels, how many launches does one "
    "layer make for a token? Decode attention takes two.",
    10,
    "There are 4 products, 2 norms, the rotary step, 2 kernels for attention, and the activation.",
    unit="launches",
)
WRONG_BASE = Prediction(
    "With the trained weights, what will the engine with the wrong base write?",
    "Fluent English",
    "Nearby tokens still get nearly the right angles, and a trained model tolerates small damage.",
    choices=("Random tokens", "One word, again and again", "Fluent English"),
)
UNHARMED_TOKEN = Prediction(
    "The seven tokens stand at positions 0 to 6. One of them is not affected by the wrong base at any layer. What is "
    "its position?",
    0,
    "Its angles are 0 whatever the base is, and it attends to no other token.",
)
