"""Read a field of a host's event, which each host may name differently."""

from typing import Any


def text_in(fields: dict[str, Any], *keys: str) -> str:
    """Half a surrogate pair, which JSON allows, could not be sent on."""
    found = next((fields[key] for key in keys if isinstance(fields.get(key), str)), "")
    return found.encode(errors="replace").decode()
