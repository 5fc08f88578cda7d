"""Notice text that looks like a secret."""

import re

_VALUE = r"""["']?(?=[^\s"']*\d)(?=[^\s"']*[A-Za-z])[^\s"'(){}<>$]{8,}"""
_SHAPES = {
    "a private key": r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY",
    "an access key": r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b|\bAIza[\w-]{35}",
    "a token": r"\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k_(?:live|test)_|sk-|hf_|npm_)"
    r"(?=[\w-]*[\dA-Z])[\w-]{16,}|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}|\bBearer [\w.~+/-]{20,}",
    "a password in a URL": r"://[^\s/:@]{1,100}:[^\s/@$<{]{3,100}@",
    "a password or key": r"(?i:passw(?:or)?d|secret|token|(?:api|access|secret)[_ -]?key)"
    rf"""["']?(?: ?[:=] ?| is ){_VALUE}""",
}


def secret_in(text: str) -> str:
    """What it looks like, if anything."""
    return next((name for name, shape in _SHAPES.items() if re.search(shape, text)), "")
