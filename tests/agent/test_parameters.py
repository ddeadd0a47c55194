import pytest

from gpulab.agent.parameters import declared, with_settings
from gpulab.errors import GpulabError


@pytest.mark.parametrize(
    "line",
    [
        "constexpr int N = 16;  // tune: 32, 8",
        "  const unsigned N=16; //tune:8 16 32 (a remark, with 4 in it)",
        "#define N 16  // tune: 8, 32",
        "N = 16  # tune: 8, 32",
        "N: tl.constexpr = 16  # tune: 8, 32",
        "N = tl.constexpr(16)  # tune: 8, 32",
        "        N=16,  # tune: 8, 32",
    ],
)
def test_ways_to_declare(line):
    text = f"// tune: by hand\n# tune: later\n{line}\nM = 16\n"
    assert {name: p.values for name, p in declared(text).items()} == {"N": (8, 16, 32)}
    assert with_settings(text, {"N": 128}) == text.replace("16", "128", 1)


def test_truth_is_spelled_for_the_language():
    assert with_settings("bool A = true; // tune: false\n", {"A": False}).startswith("bool A = false;")
    assert with_settings("A = True # tune: False\n", {"A": False}, "triton").startswith("A = False")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("int A = 1, B = 2;  // tune: 1, 2", "k.hip:1: .* one constant"),
        ("\nint A = 2 * B;  // tune: 1, 2", "k.hip:2: .* one constant"),
        ("float A = 1.5;  // tune: 1, 2", "one constant"),
        ("int A = 1;  // tune: 1..8", "whole numbers"),
        ("int A = 1;  // tune:", "whole numbers"),
        ("int A = 1;  // tune: 2\nint A = 1;  // tune: 2", "twice"),
    ],
)
def test_bad_declarations(text, words):
    with pytest.raises(GpulabError, match=words):
        declared(text, "k.hip")
