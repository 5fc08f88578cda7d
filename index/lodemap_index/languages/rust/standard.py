"""Where the standard library declares what needs no import, and what the prelude sketches.

The paths are below rust-src's `library` folder. Going by them spares reading the crates' roots.
"""

from lodemap_index.languages.rules import word_set

_SIZES = ("8", "16", "32", "64", "128", "size")
_INTEGERS = [sign + size for sign in "iu" for size in _SIZES]
_FLOATS = ["f16", "f32", "f64", "f128"]
NUMBERS = _INTEGERS + _FLOATS
PRIMITIVES = {"str": "_Text", "char": "_Character", "bool": "_Truth"} | {
    n: f"_{n}" for n in NUMBERS
}
"""Each with its class in the prelude."""


def _by_name(names: dict[str, str]) -> dict[str, str]:
    return {name: path for path, listed in names.items() for name in word_set(listed)}


UNIMPORTED = _by_name(
    {
        "core/src/prelude/v1.rs": "Some None Ok Err Copy Send Sized Sync Unpin Drop Fn FnMut FnOnce"
        " AsyncFn AsyncFnMut AsyncFnOnce drop size_of size_of_val align_of align_of_val"
        " Debug Hash test global_allocator",
        "core/src/option.rs": "Option",
        "core/src/result.rs": "Result",
        "core/src/clone.rs": "Clone",
        "core/src/cmp.rs": "PartialEq PartialOrd Eq Ord",
        "core/src/convert/mod.rs": "AsRef AsMut From Into TryFrom TryInto",
        "core/src/default.rs": "Default",
        "core/src/iter/traits/mod.rs": "Iterator IntoIterator Extend FromIterator"
        " DoubleEndedIterator ExactSizeIterator",
        "core/src/future/mod.rs": "Future IntoFuture",
        "alloc/src/borrow.rs": "ToOwned",
        "alloc/src/boxed.rs": "Box",
        "alloc/src/string.rs": "String ToString",
        "alloc/src/vec/mod.rs": "Vec",
    }
)
SKETCHED = UNIMPORTED | _by_name(
    {
        "core/src/borrow.rs": "Borrow",
        "core/src/cell.rs": "Cell RefCell",
        "core/src/ops/arith.rs": "Sub",
        "core/src/ops/deref.rs": "Deref",
        "core/src/ops/index.rs": "Index",
        "core/src/ops/range.rs": "Range RangeFrom RangeInclusive",
        "core/src/slice/iter.rs": "Iter IterMut",
        "alloc/src/borrow.rs": "Cow",
        "alloc/src/rc.rs": "Rc Weak",
        "std/src/collections/hash/map.rs": "HashMap",
        "std/src/collections/hash/set.rs": "HashSet",
        "std/src/sync/mod.rs": "Mutex",
    }
)
MACROS = word_set(
    "assert assert_eq assert_ne cfg cfg_select column compile_error concat dbg debug_assert"
    " debug_assert_eq debug_assert_ne env eprint eprintln file format format_args include"
    " include_bytes include_str line matches module_path option_env panic print println stringify"
    " thread_local todo unimplemented unreachable vec write writeln"
)
TRAITS = (
    *("Iterator", "Clone", "ToString", "Into", "From", "IntoIterator", "AsRef", "AsMut", "ToOwned"),
    *("Default", "Extend", "DoubleEndedIterator", "ExactSizeIterator", "TryFrom", "TryInto"),
    *("FromIterator", "Ord", "PartialOrd", "PartialEq"),
)
"""Those whose methods can be called anywhere, the common ones first."""
