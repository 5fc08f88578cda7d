"""What some widely used macros declare. They are defined in other files, so cannot be expanded."""

from lodemap_index.languages.rust.expansion import tokens_of

_RULES = {
    "bitflags": b"""
        ($($(#[$a:meta])* $v:vis struct $name:ident: $t:ty {
            $($(#[$($b:tt)*])* const $flag:tt = $value:expr;)*
        })*) => { $($v struct $name; impl $name { $(pub const $flag: Self = Self;)* })* }
    """,
    # axum's extractors.
    "__impl_deref": b"""
        ($name:ident) => { impl<T> core::ops::Deref for $name<T> { type Target = T; } };
        ($name:ident: $t:ty) => { impl core::ops::Deref for $name { type Target = $t; } };
    """,
    # The combinators of futures-util.
    "delegate_all": b"""
        ($(#[$a:meta])* $name:ident<$($p:ident),*>($t:ty): Debug + Future $($rest:tt)*) => {
            pub struct $name<$($p),*>($t);
            impl<$($p),*> futures_core::Future for $name<$($p),*> {
                type Output = <$t as futures_core::Future>::Output;
            }
        };
        ($(#[$a:meta])* $name:ident<$($p:ident),*>($t:ty): $($rest:tt)*) => {
            pub struct $name<$($p),*>($t);
            impl<$($p),*> futures_core::Stream for $name<$($p),*> {
                type Item = <$t as futures_core::Stream>::Item;
            }
        };
    """,
}
KNOWN = {name: tokens_of(text, 0, len(text), -len(text)) for name, text in _RULES.items()}
"""Their tokens have offsets below zero, as they are in no file."""
