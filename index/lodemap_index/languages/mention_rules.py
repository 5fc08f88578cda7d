"""How a language's names can be used without a site: from strings, comments and annotations."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from lodemap_index.model.declarations import Binding

DOC_TYPE = re.compile(
    rb"@(?:[a-z]+-)?(?:param|returns?|var|type|field|class|alias|throws|property[\w-]*|method"
    rb"|extends|implements|mixin|template|use)\b[ \t]+(?:\w+[ \t]+(?=[A-Z]))?"
    rb"(?:<[^\n]*>|[^\s$])+"
)
"""The type after a tag, as PHP's and Lua's checkers read it."""
JVM_INERT = (
    r"Override|Deprecated|Suppress\w*|SafeVarargs|FunctionalInterface|VisibleForTesting"
    r"|(Not|Non)[Nn]ull|Nullable|NullMarked|CheckForNull|CanIgnoreReturnValue|CheckReturnValue"
    r"|Documented|Retention|Target|Inherited|Repeatable|Serial|Jvm\w+|Throws|Volatile|OptIn"
    r"|deprecated|inline|tailrec|volatile|throws|unchecked|nowarn"
)


@dataclass(frozen=True, kw_only=True)
class MentionRules:
    regions: Callable[[str], str] = lambda dialect: ""
    """A tree-sitter query for what `syntax/regions.py` cannot tell by a node's name."""
    blanked_prose: re.Pattern[bytes] | None = None
    """Matches the comments and strings of a language whose grammar is not shown all of them."""
    code_in_comments: Callable[[str], re.Pattern[bytes] | None] = lambda dialect: None
    """Matches the parts of a dialect's comments that a compiler or a test runner reads."""
    comment_reason: str = "in a comment's code"
    is_found_by_name: Callable[[Binding, bool], bool] = lambda binding, is_member: True
    """Whether a running program can get from a name in a string or template to a declaration."""
    inert_annotations: re.Pattern[str] | None = None
    """The decorators and annotations that hand their subject to no one, without any `@`."""
    has_accessors: bool = False
    """Whether libraries take `getPhone`, `setPhone` and `phone` for one property."""
    other_spellings: Callable[[str, str], Iterable[str]] = lambda name, kind: ()
    """What the language or its usual frameworks make of a declaration's name."""
    binds_settings: bool = False
    """Whether any property may be set from the environment, as by `Mail__Host`."""
    props: re.Pattern[bytes] | None = None
    """Matches after a variable's name if a component's users set it, with no export."""
    reflects_declarations: bool = True
    """Whether a decorator can list the fields of its class, or the parameters of its function."""
