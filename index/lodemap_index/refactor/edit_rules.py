"""What editing has to know of each language, beyond its facts. The defaults do for a new one."""

import keyword
import re
from collections.abc import Callable
from dataclasses import dataclass

from lodemap_index.db.query import Query
from lodemap_index.languages.python import edit_rules
from lodemap_index.lowering import brackets


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True, kw_only=True)
class EditRules:
    decorator: re.Pattern[bytes] | None = None
    """The start of a decorator or an attribute, up to any brackets."""
    comment: re.Pattern[bytes] = re.compile(rb"//[^\n]*|/\*(?s:.*?)\*/")
    is_laid_out: bool = False
    """Whether indentation closes a block, and a string that is a statement documents."""
    error_in: Callable[[bytes], tuple[int, str] | None] = lambda text: None
    """The line and the message of a syntax error that the grammar lets pass."""
    only_declares: bool = False
    """Whether a statement outside any function is an error, which the grammar lets pass."""
    record: re.Pattern[bytes] | None = None
    """Found in the head of a class whose fields are its constructor's parameters."""
    unnamed_until: Callable[[bytes], int] = lambda signature: 0
    """The offset in a signature before which no parameter can be given by name."""
    counts_arguments: bool = True
    """Whether the facts hold a function's parameters and a call's arguments."""

    name: re.Pattern[str] = re.compile(r"[^\W\d]\w*")
    sigils: str = ""
    """What may stand before a name without being part of it."""
    reserved: frozenset[str] = frozenset()
    members_may_be_reserved: bool = False
    echo: re.Pattern[bytes] | None = None
    """What lies between a declared name and a string that has to repeat it."""
    shorthands: frozenset[str] = frozenset()
    """The nodes where one word is both a key and a variable."""
    is_public: Callable[[str], bool] = lambda name: True
    """Whether other folders can see a name."""
    implicit_members: re.Pattern[str] | None = None
    """Those that the language or its library may ask for, although no base declares them."""
    shape: re.Pattern[bytes] | None = None
    """Found in the head of a type that any other satisfies by having its members."""
    overrides_are_marked: bool = False
    """Whether every override and implementation says that it is one."""
    overrides_in_blocks: bool = False
    """Whether it says so by standing in an extension that has a base."""
    names_its_file: bool = False
    """Whether a top-level type has to be in a file of its name."""


_AT = re.compile(rb"@(?!interface\b)[\w$.:\x80-\xff]+")
_HASH_BRACKET = re.compile(rb"#(?=\[)")
_HASH_COMMENT = re.compile(rb"#[^\n]*")
_DOLLAR_NAME = re.compile(r"(?!\d)[\w$]+")
_FLOW = "if else while for return break continue true false "
_C_LIKE = _FLOW + "do switch case default const enum void "
_CLASSY = _C_LIKE + "class new this try catch throw public private protected static "
_NUMBERS = "char short int long float double "
_JAVA = EditRules(
    decorator=_AT,
    name=_DOLLAR_NAME,
    reserved=_words(
        _CLASSY + _NUMBERS + "abstract assert boolean byte extends final finally goto implements"
        " import instanceof interface native null package super synchronized throws transient"
        " volatile"
    ),
    implicit_members=re.compile("toString|equals|hashCode|clone|finalize|main|serialVersionUID"),
    names_its_file=True,
)

_RULES = {
    "apex": _JAVA,
    "c": EditRules(
        decorator=re.compile(rb"(?=\[\[)|__attribute__ ?|__declspec"),
        error_in=brackets.error_in_c,
        reserved=_words(
            _C_LIKE + _NUMBERS + "auto extern goto inline register signed sizeof static struct"
            " typedef union unsigned volatile"
        ),
        implicit_members=re.compile("begin|end"),
    ),
    "csharp": EditRules(
        decorator=re.compile(rb"(?=\[)"),
        reserved=_words(
            _CLASSY + _NUMBERS + "abstract as base bool byte checked decimal delegate event"
            " explicit extern finally fixed foreach goto implicit in interface internal is lock"
            " namespace null object operator out override params readonly ref sealed sizeof string"
            " struct typeof uint ulong unsafe using virtual volatile"
        ),
        implicit_members=re.compile(
            "ToString|Equals|GetHashCode|GetEnumerator|MoveNext|Current|GetAwaiter|GetResult"
            "|IsCompleted|Deconstruct|Main"
        ),
    ),
    "css": EditRules(error_in=brackets.error_in_styles),
    "go": EditRules(
        only_declares=True,
        reserved=_words(
            "break case chan const continue default defer else fallthrough for func go goto if"
            " import interface map package range return select struct switch type var _"
        ),
        is_public=lambda name: name[:1].isupper(),
        implicit_members=re.compile(
            r"(Go)?String|Error|Unwrap|Is|As|Format|Len|Less|Swap|Push|Pop|Close|Flush|Seek|Sync"
            r"|(Unread|Read|Write)(At|From|To|Byte|Rune|String|Header|Dir)?|(Unm|M)arshal\w+"
            r"|ServeHTTP|RoundTrip|Header|Scan|Value|Set|Get|Lock|Unlock|Deadline|Done|Err|Open|Stat"
        ),
    ),
    "java": _JAVA,
    "kotlin": EditRules(
        overrides_are_marked=True,
        decorator=_AT,
        reserved=_words(
            _FLOW + "as class do fun in interface is null object package super this throw try"
            " typealias val var when"
        ),
        implicit_members=re.compile(
            r"toString|equals|hashCode|invoke|iterator|[gs]et(Value)?|plus|minus|times|contains"
            r"|compareTo|component\d"
        ),
    ),
    "lua": EditRules(
        comment=re.compile(rb"--[^\n]*"),
        counts_arguments=False,
        reserved=_words(
            "and break do else elseif end false for function goto if in local nil not or repeat"
            " return then true until while"
        ),
        implicit_members=re.compile(r"__\w+"),
    ),
    "php": EditRules(
        decorator=_HASH_BRACKET,
        sigils="$",
        implicit_members=re.compile(r"__\w+"),
    ),
    "python": EditRules(
        decorator=re.compile(rb"@[ \t]*[\w.\x80-\xff]*"),
        comment=_HASH_COMMENT,
        is_laid_out=True,
        error_in=edit_rules.error_in,
        record=re.compile(rb"\b(?:dataclass|define|frozen|attrs?|NamedTuple|BaseModel|Struct)\b"),
        shape=re.compile(rb"\bProtocol\b"),
        echo=re.compile(
            rb"\s*=\s*(?:\w+\.)?(?:TypeVar|TypeVarTuple|ParamSpec|NewType|TypeAliasType|TypedDict"
            rb"|NamedTuple|namedtuple|\w*Enum|\w*Flag)\(\s*[\"']"
        ),
        unnamed_until=edit_rules.unnamed_until,
        reserved=frozenset(keyword.kwlist),
        implicit_members=re.compile(r"__\w+__"),
    ),
    "ruby": EditRules(
        comment=_HASH_COMMENT,
        counts_arguments=False,
        name=re.compile(r"[^\W\d]\w*[?!]?"),
        sigils="@$:",
        reserved=_words(
            "alias and begin break case class def do else elsif end ensure false for if in module"
            " next nil not or redo rescue retry return self super then true undef unless until"
            " when while yield"
        ),
        members_may_be_reserved=True,
        implicit_members=re.compile(r"to_\w+|each|call|inspect|hash|eql\?|method_missing"),
    ),
    "rust": EditRules(
        overrides_are_marked=True,
        overrides_in_blocks=True,
        decorator=_HASH_BRACKET,
        reserved=_words(
            _FLOW + "as async await const crate dyn enum extern fn impl in let loop match mod move"
            " mut pub ref self Self static struct super trait type unsafe use where _"
        ),
        shorthands=_words("shorthand_field_initializer shorthand_field_identifier"),
    ),
    "scala": EditRules(
        decorator=_AT,
        reserved=_words(
            "abstract case catch class def do else extends false final finally for if implicit"
            " import lazy match new null object override package private protected return sealed"
            " super this throw trait true try type val var while with yield"
        ),
        implicit_members=re.compile("toString|equals|hashCode|apply|unapply|update|map|flatMap"),
    ),
    "shell": EditRules(
        comment=_HASH_COMMENT, counts_arguments=False, name=re.compile(r"[^\W\d][\w:.-]*")
    ),
    "swift": EditRules(
        decorator=_AT,
        reserved=_words(
            _FLOW + "as case catch class default defer do enum extension func guard import in init"
            " is let nil private protocol public repeat self static struct super switch throw try"
            " var where"
        ),
    ),
    "typescript": EditRules(
        decorator=_AT,
        name=_DOLLAR_NAME,
        sigils="#",
        shape=re.compile(rb"\binterface "),
        reserved=_words(
            _CLASSY + "await debugger delete export extends finally function implements import in"
            " instanceof interface let null package super typeof var with yield"
        ),
        members_may_be_reserved=True,
        shorthands=_words("shorthand_property_identifier shorthand_property_identifier_pattern"),
        implicit_members=re.compile("toString|valueOf|toJSON|then|handleEvent"),
    ),
}


def edit_rules_of(query: Query, path: str) -> EditRules:
    language = query.snapshot.language(path)
    return _RULES.get(language.name if language else "") or EditRules()
