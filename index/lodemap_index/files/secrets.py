"""Tell the files that hold credentials. Nothing that a repository can set has a say in it."""

import os
import re

from lodemap_index.languages.registry import BY_DIALECT, dialect_of

_NAMES = (
    r"\.env(rc)?([._-].*)?|.*\.env|\.flaskenv|\.dev\.vars(\..*)?|\.secrets?",
    r"id_(rsa|dsa|ecdsa|ed25519)(_sk)?|.*\.(key|p12|pfx|jks|ppk|keystore|kdbx)",
    r"[._]netrc|\.(npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|s3cfg|boto|my\.cnf)",
    r".*\.tfvars(\.json)?|.*\.tfstate(\.\d+)?|\.terraformrc|credentials\.tfrc\.json",
    r"(.*\.)?kubeconfig|\.vault-token|\.credentials\.json|\.secrets\.(toml|json|ya?ml)",
    r"application_default_credentials\.json|client_secret(s|_.*)?\.json",
)
_SECRET_NAME = re.compile("|".join(_NAMES), re.IGNORECASE | re.DOTALL)
_SECRET_PATH = re.compile(
    r"/\.(aws/credentials|(cargo|gem)/credentials(\.toml)?|docker/config\.json|kube/config"
    r"|streamlit/secrets\.toml|config/gh/hosts\.yml|(envs|secrets)/.*)\Z",
    re.IGNORECASE | re.DOTALL,
)
"""Names that say nothing without their folder."""
_BACKUP = re.compile(r"(~|\.(bak|backup|old|orig|save))\Z", re.IGNORECASE)
_SAMPLE_NAME = re.compile(
    r"[._-](example|sample|template|dist)$|^\.env\.(example|sample|template)[_-]\w+$"
    r"|(^|[._-])(example|sample|template|schema)(\.auto)?\.(tfvars(\.json)?|kubeconfig|json)$",
    re.IGNORECASE,
)
"""Not wherever the word stands: `example.com.key` is a key."""
_PRIVATE_KEY = re.compile(
    rb"""---[- ]BEGIN[ ][A-Z0-9 ]{0,20}PRIVATE[ ]KEY(?:[ ]BLOCK)?[- ]----
    (?: (?s:(?!----.END).){0,300}? (?!(.)\1{15}) [A-Za-z0-9+/]{60}  # A whole line of a key.
      | (?:\s|\\[rn]){0,40}+ (?!(.)\2{15}) [A-Za-z0-9+/]{16,}+ (?!\.\.|\xe2\x80\xa6)
    )""",
    re.VERBOSE,
)
"""A manual has prose after the first line, or a placeholder such as `XXXX` or `MIIE...`."""


def has_secret_name(root: str, path: str) -> bool:
    path = _BACKUP.sub("", path)
    name = path.rpartition("/")[2]
    is_secret = _SECRET_NAME.fullmatch(name) or _SECRET_PATH.search(
        f"/{os.path.basename(root)}/{path}"
    )
    return bool(is_secret) and not _SAMPLE_NAME.search(name)


def holds_private_key(path: str, text: bytes) -> bool:
    """Code is exempt, as its keys are mostly tests' samples; but only what is code by its name."""
    language = BY_DIALECT.get(dialect_of(path, text))
    return not (language and language.is_program) and bool(_PRIVATE_KEY.search(text))
