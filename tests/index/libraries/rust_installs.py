"""Crates as cargo unpacks them, and a small rust-src in the syntax of the real one."""

from tests.index.libraries.python_installs import write

REGISTRY = "registry+https://example.invalid/index"
LIBRARY = "lib/rustlib/src/rust/library"

STANDARD = {
    "core/src/lib.rs": """\
        mod macros; mod num;
        pub mod borrow; pub mod cell; pub mod clone; pub mod convert; pub mod future; pub mod iter;
        pub mod ops; pub mod option; pub mod prelude; pub mod result; pub mod slice; pub mod str;
        """,
    "core/src/macros/mod.rs": "#[macro_export]\nmacro_rules! assert { () => {} }\n",
    "core/src/prelude/mod.rs": "pub mod v1;\n",
    "core/src/prelude/v1.rs": """\
        pub use crate::option::Option::{self, None, Some};
        pub use crate::result::Result::{self, Err, Ok};
        """,
    "core/src/borrow.rs": """\
        pub trait Borrow<B> { fn borrow(&self) -> &B; }
        impl<T> Borrow<T> for T { fn borrow(&self) -> &T {} }
        """,
    "core/src/cell.rs": """\
        pub struct RefCell<T>(T);
        pub struct Ref<T> { go: T }
        impl<T> RefCell<T> { pub fn borrow(&self) -> Ref<T> {} }
        impl<T> crate::ops::Deref for Ref<T> { type Target = T; fn deref(&self) -> &T {} }
        """,
    "core/src/clone.rs": """\
        #[stable(feature = "rust1")]
        pub const trait Clone { fn clone(&self) -> Self; }
        pub macro Clone($item:item) {
            /* compiler built-in */
        }
        """,
    "core/src/convert/mod.rs": """\
        pub trait From<T> { fn from(value: T) -> Self; }
        pub trait Into<T> { fn into(self) -> T; }
        impl<T, U: From<T>> Into<U> for T { fn into(self) -> U {} }
        """,
    "core/src/future/mod.rs": "pub trait Future { type Output; fn poll(&self); }\n",
    "core/src/iter/mod.rs": "mod map; mod traits;\npub use self::{map::Map, traits::*};\n",
    "core/src/iter/map.rs": """\
        pub struct Map<I, F>(I, F);
        impl<B, I: Iterator, F> Iterator for Map<I, F> where F: FnMut(I::Item) -> B {
            type Item = B;
            fn next(&mut self) -> Option<B> {}
        }
        """,
    "core/src/iter/traits/mod.rs": """\
        pub trait Iterator {
            type Item;
            fn next(&mut self) -> Option<Self::Item>;
            fn map<B, F>(self, f: F) -> super::Map<Self, F> where F: FnMut(Self::Item) -> B {}
            fn collect<B>(self) -> B {}
            fn count(self) -> usize {}
        }
        pub trait IntoIterator {
            type Item;
            type IntoIter: Iterator<Item = Self::Item>;
            fn into_iter(self) -> Self::IntoIter;
        }
        impl<I: Iterator> IntoIterator for I { type Item = I::Item; type IntoIter = I; }
        """,
    "core/src/num/mod.rs": "#[macro_use] mod uint_macros;\nimpl u8 { uint_impl! { Self = u8 } }\n",
    "core/src/num/uint_macros.rs": """\
        macro_rules! uint_impl {
            (Self = $T:ty) => {
                pub const MAX: Self = !0;
                pub const fn pow(self, by: $T) -> Self {}
            };
        }
        """,
    "core/src/ops/mod.rs": "mod deref;\npub use self::deref::Deref;\n",
    "core/src/ops/deref.rs": "pub trait Deref { type Target; fn deref(&self) -> &Self::Target; }\n",
    "core/src/option.rs": """\
        #[stable(feature = "rust1")]
        pub enum Option<T> { None, Some(T) }
        impl<T> Option<T> {
            pub const fn unwrap(self) -> T {}
            pub const fn map<U, F>(self, f: F) -> Option<U>
            where
                F: [const] FnOnce(T) -> U + [const] Destruct,
            {}
        }
        """,
    "core/src/result.rs": "pub enum Result<T, E> { Ok(T), Err(E) }\n",
    "core/src/slice/mod.rs": """\
        mod iter;
        pub use iter::Iter;
        impl<T> [T] {
            pub fn iter(&self) -> Iter<'_, T> {}
            pub fn get<I: SliceIndex<Self>>(&self, at: I) -> Option<&I::Output> {}
        }
        """,
    "core/src/slice/iter.rs": "pub struct Iter<'a, T>(&'a T);\niterator! { struct Iter -> &'a T }\n",
    "core/src/str/mod.rs": "impl str { pub fn len(&self) -> u8 {} }\n",
    "alloc/src/lib.rs": "mod macros; pub mod boxed; pub mod rc; pub mod string; pub mod vec;\n",
    "alloc/src/macros.rs": "#[macro_export]\nmacro_rules! vec { () => {} }\n",
    "alloc/src/boxed.rs": """\
        pub struct Box<T>(T);
        impl<T> core::ops::Deref for Box<T> { type Target = T; fn deref(&self) -> &T {} }
        impl<T> IntoIterator for Box<[T]> { type Item = T; type IntoIter = Slice<T>; }
        impl<I: Iterator> Iterator for Box<I> { type Item = I::Item; }
        """,
    "alloc/src/rc.rs": """\
        pub struct Rc<T>(T);
        impl<T> Rc<T> { pub fn new(value: T) -> Self {} fn go(&self) {} pub fn count(this: Self) {} }
        impl<T> core::ops::Deref for Rc<T> { type Target = T; fn deref(&self) -> &T {} }
        """,
    "alloc/src/string.rs": """\
        pub struct String;
        pub trait ToString { fn to_string(&self) -> String; }
        impl<T: Display> ToString for T { fn to_string(&self) -> String {} }
        impl core::ops::Deref for String { type Target = str; fn deref(&self) -> &str {} }
        """,
    "alloc/src/vec/mod.rs": """\
        mod more;
        pub struct Vec<T>(T);
        impl<T> Vec<T> { pub fn new() -> Self {} }
        impl<T> core::ops::Deref for Vec<T> { type Target = [T]; fn deref(&self) -> &[T] {} }
        """,
    "alloc/src/vec/more.rs": "use super::Vec;\nimpl<T> Vec<T> { pub fn push(&self, item: T) {} }\n",
    "std/src/lib.rs": """\
        extern crate alloc as alloc_crate;
        mod macros;
        pub use alloc_crate::{boxed, rc, string, vec};
        pub use core::{borrow, cell, future, iter, ops, option, result};
        """,
    "std/src/macros.rs": "#[macro_export]\nmacro_rules! println { () => {} }\n",
}

WEB = {
    "src/lib.rs": """\
        #[macro_use] mod macros;
        mod client; mod more; pub mod header; pub mod prelude; mod wasm;
        mod fail;
        #[cfg(target_arch = "wasm32")]
        pub use wasm::Client;
        cfg_net! { pub use client::{Client, Response, Wrapped}; }
        """,
    "src/macros.rs": "#[macro_export]\nmacro_rules! fail { () => {} }\n",
    "src/fail.rs": "",
    "src/wasm.rs": "pub struct Client;\nimpl Client { pub fn get(&self) {} }\n",
    "src/client.rs": """\
        pub struct Client;
        pub struct Response { pub status: u8 }
        pub struct Wrapped<T>(pub T);
        derefs!(Wrapped);
        pub struct Task<T>(T);
        impl<T> std::future::Future for Task<T> { type Output = T; }
        impl Client {
            /// Send a request.
            pub async fn get(&self) -> Result<Response, ()> {}
            pub fn spawn<F: Future>(&self, work: F) -> Task<F::Output> {}
            pub fn pages(&self) -> Pages {}
        }
        pub struct Pages;
        impl Iterator for Pages { type Item = Response; }
        """,
    "src/more.rs": "impl crate::Response { pub fn text(&self) -> String {} }\n",
    "src/header.rs": """\
        pub struct Name;
        impl Name { pub fn lower(&self) {} }
        macro_rules! names {
            ($($(#[$doc:meta])* ($name:ident, $text:expr);)+) => { $(pub const $name: Name = Name;)+ }
        }
        names! {
            /// Who is asked.
            (HOST, "host");
            (ACCEPT, "accept");
        }
        """,
    "src/prelude.rs": """\
        struct Decoy;
        pub trait Context<T> { fn context(self) -> Result<T, ()>; }
        impl<T> Context<T> for Option<T> { fn context(self) -> Result<T, ()> {} }
        pub trait Tools: Iterator { fn only(self) -> Self::Item {} }
        impl<T: Iterator> Tools for T {}
        pub trait Parser { fn parse() -> Self {} }
        """,
}


def use_home(monkeypatch, home):
    """Hide the machine's own cargo and rustup."""
    for name in "RUST_SRC_PATH", "RUSTUP_TOOLCHAIN":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("CARGO_HOME", str(home / "cargo"))
    monkeypatch.setenv("RUSTUP_HOME", str(home / "rustup"))
    monkeypatch.setattr("lodemap_index.files.library_disk.LibraryDisk.program", lambda *_: "")
    return home


def toolchain(home, name="stable-x86_64", version="1.95.0"):
    sysroot = home / "rustup/toolchains" / name
    write(sysroot / LIBRARY, STANDARD)
    record = f'[pkg.rustc]\nversion = "{version} (abc)"\n'
    write(sysroot, {"lib/rustlib/multirust-channel-manifest.toml": record})
    return sysroot


def manifest(name, version="0.1.0", rest=""):
    return f'[package]\nname = "{name}"\nversion = "{version}"\n{rest}\n'


def unpack(home, name="web", version="1.2.0", files=WEB, rest=""):
    folder = home / f"cargo/registry/src/index-1/{name}-{version}"
    write(folder, {**files, "Cargo.toml": manifest(name, version, rest), ".cargo-ok": "ok"})
    return folder


def lock(needs, source=REGISTRY):
    """From `name version` to what that needs. The first is ours."""
    text = "version = 4\n"
    for position, (package, needed) in enumerate(needs.items()):
        text += '\n[[package]]\nname = "{}"\nversion = "{}"\n'.format(*package.split())
        text += f'source = "{source}"\n' if position else ""
        text += "dependencies = [\n" + "".join(f' "{each}",\n' for each in needed) + "]\n"
    return text


def application(main, version="1.2.0", source=REGISTRY):
    return {
        "Cargo.toml": manifest("app", rest='[dependencies]\nweb = "1"'),
        "Cargo.lock": lock({"app 0.1.0": ["web"], f"web {version}": []}, source),
        "src/main.rs": main,
    }
