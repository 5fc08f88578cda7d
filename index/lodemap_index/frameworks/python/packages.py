"""Tell an application from the framework's own repository."""

from lodemap_index.wiring.code import Code


def is_library(code: Code, package: str) -> bool:
    """Rules key on a library's names. Where the package is ours, they would be asked in vain."""
    homes = f"{package}/__init__.py", f"src/{package}/__init__.py"
    return not any(code.snapshot.has(home) for home in homes)
