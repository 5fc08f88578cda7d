"""Notice text that looks like a secret."""

import re

_VALUE = r"""["']?(?=[^\s"']*\d)(?=[^\s"']*[A-Za-z])[^\s"'(){}<>$]{8,}"""
_SHAPES = {
    "a private key": r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY",
    "an access key": r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b|\bAIza[\w-]{35}",
    "a token": r"\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k_(?:live|test)_|sk-|hf_|npm_)"
    r"(?=[\w-]*[\dA-Z])[\w-]{16,}|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}|\bBearer [\w.~+/-]{20,}",
    "a password in a URL": r"://[^\s/:@]{0,100}:[^\s/@$<{]{3,100}@",
    "a password or key": r"(?i:passw(?:or)?d|secret|token|(?:api|access|secret)[_ -]?key)"
    rf"""["']?(?: ?[:=] ?| is ){_VALUE}""",
}
_CREDENTIAL = re.compile(
    r"(?i)pass(?:w(?:or)?d|phrase|code)|secret|token|credential"
    r"|(?<![a-z-])(?:key|pwd?|creds|log ?in|auth)\b"
)
_NO_WORD = re.compile(r"(?<![\w./-])(?=[^\s/]*\d)(?=[^\s/]*[A-Za-z]{2})[^\s/]{8,}")
_ANY_SECRET = re.compile(
    r"(?<![A-Za-z0-9])(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{20,}"
    r"|(?i:(?:secret|token|key|pass\w*)\w*['\"]? ?(?:=|:| is) ?['\"]?)(?=\S*[A-Z\d])[\w+/-]{16,}"
    # A variable or an option that is named for one, and the short options of curl, mysql and ssh.
    r"|(?i:(?:\b[a-z_]*(?:pass|pwd|secret|token|_key)[a-z_]*="
    r"|--[a-z-]*(?:pass|secret|token)[a-z-]*[= ])"
    r"['\"]?[^\s$<-])|(?:\s-u ?|--user[= ])[^\s:]+:[^\s$<]"
    r"|(?:\s-[pa] ?|=)['\"]?(?=[^\s/]*\d)(?=[^\s/]*[A-Z])(?=[^\s/]*[a-z])[^\s/]{8}"
    r"|\bsshpass -p|\bmysql\w* (?:\S+ ){0,8}-p\S"
    r"|(?i:\b(?:pass(?:w(?:or)?d|phrase|code)|pwd?|pin)(?: (?:for|to|of|on)(?: \S+){1,4})?"
    r"(?: is | ?[:=] ?| ['\"`])(?!(?:in|stored|kept|never|always|not|hashed|set|read)\b)\S)"
)


def secret_in(text: str) -> str:
    """What it looks like, if anything."""
    return next((name for name, shape in _SHAPES.items() if re.search(shape, text)), "")


def may_hold_secret(text: str) -> bool:
    """Readier than `secret_in`, for text that would be kept with nobody asking for it."""
    is_named = _CREDENTIAL.search(text) and _NO_WORD.search(text)
    return bool(secret_in(text) or is_named or _ANY_SECRET.search(text))
