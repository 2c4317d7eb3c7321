"""What the operator should give. msopst passes each tensor and attribute by its name in the case."""


def scale_shift(x: dict, y: dict, scale: float, shift: float) -> list:
    values = x["value"]  # a NumPy array
    return [(values.astype("float64") * scale + shift).astype(values.dtype)]
