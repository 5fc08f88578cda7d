"""Read the items of an MSBuild file, such as a `.csproj`. No condition or property is evaluated."""

from typing import NamedTuple


class MSBuildItem(NamedTuple):
    kind: str
    """Such as `ProjectReference`."""
    include: str
    """One of its values, with `/` between folders."""
    attributes: dict[str, str]


def items(text: str) -> list[MSBuildItem]:
    """In a malformed file, those before the fault: its own tools will say what is wrong."""
    return parse(text)[0]


def parse(text: str) -> tuple[list[MSBuildItem], str]:
    """The items before the first fault, and that fault if there is one."""
    from xml.parsers import expat

    found: list[MSBuildItem] = []

    def element(kind: str, attributes: dict[str, str]) -> None:
        values = attributes.get("Include", "").replace("\\", "/").split(";")
        found.extend(MSBuildItem(kind, value, attributes) for value in values if value)

    parser = expat.ParserCreate()
    parser.StartElementHandler = element
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        skipped = text[: len(text) - len(text.lstrip())].count("\n")
        return found, f"{expat.ErrorString(error.code)} at line {error.lineno + skipped}"
    return found, ""
