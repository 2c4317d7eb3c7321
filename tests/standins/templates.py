"""The shell parts of the stand-ins."""

from pathlib import Path

SHELL = Path(__file__).parent / "shell"


def shell(name, /, **values):
    """Return a file from shell/, with each @KEY@ replaced by the value of `key`."""
    text = (SHELL / name).read_text()
    for key, value in values.items():
        text = text.replace(f"@{key.upper()}@", str(value))
    return text


def record(**fields):
    return "".join(f"{key}={value}\n" for key, value in fields.items())
