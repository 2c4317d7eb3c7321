"""The vendor's small text records."""

from __future__ import annotations

import operator
import re

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "": operator.eq}


def parse_record(text: str, separator: str = "=") -> dict[str, str]:
    """Keys are lower-cased, since the vendor spells them both ways."""
    fields = {}
    for line in text.split("\n"):
        key, found, value = line.partition(separator)
        if found and not key.lstrip().startswith("#"):
            fields[key.strip().lower()] = value.strip().strip('"')
    return fields


def with_fields(text: str, fields: dict[str, str]) -> str:
    """The record with these fields set and every other line kept."""
    kept = [line for line in text.splitlines() if line.partition("=")[0].strip() not in fields]
    return "".join(f"{line}\n" for line in [*(f"{key}={value}" for key, value in fields.items()), *kept])


def bracketed_list(value: str) -> list[str]:
    """`[V100R001C15],[V100R001C18]` as a list."""
    return re.findall(r"\[([^\[\]]+)\]", value)


def in_abi_range(compiler_version: str | None, declared_range: str | None) -> bool:
    """GE's test of an operator package: two fields against `>=6.3, <=7.7`. With either absent there is no test."""
    built = re.match(r"(\d+)\.(\d+)", compiler_version or "")
    terms = re.findall(r"([<>]=?|)\s*(\d+)\.(\d+)[\w.]*", declared_range or "")
    if not built or not terms:
        return True
    version = (int(built[1]), int(built[2]))
    results = [(sign, _COMPARISONS[sign](version, (int(major), int(minor)))) for sign, major, minor in terms]
    bounds = [holds for sign, holds in results if sign]
    return any(holds for sign, holds in results if not sign) or (bool(bounds) and all(bounds))
