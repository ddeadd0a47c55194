"""How wrong a product is."""


def worst_error(a, b, out):
    """As a fraction of what rounding explains: twice the output's rounding to half, and k additions in float32."""
    expected = a.double() @ b.double()
    allowed = 2.0**-10 * expected.abs() + len(b) ** 0.5 * 2.0**-23 * (a.double().abs() @ b.double().abs())
    return ((out - expected).abs() / allowed).max().item()
