"""Where crates and rust-src are found, what may be read of them, and how each tool shows them."""

import pytest

from tests.index.libraries.python_installs import defined, place, write
from tests.index.libraries.rust_installs import (
    LIBRARY,
    STANDARD,
    WEB,
    application,
    lock,
    manifest,
    toolchain,
    unpack,
    use_home,
)

MAIN = "use web::Client;\nfn main(client: Client, maybe: Option<u8>) { client.get(); }\n"


@pytest.fixture
def home(tmp_path_factory, monkeypatch):
    return use_home(monkeypatch, tmp_path_factory.mktemp("home"))


def library(project, word, path="src/main.rs"):
    found = project.data("definition", target=place(project, path, word)).get("library")
    return found and f"{found['name']} {found.get('version', '')}".strip()


def test_the_lock_chooses_the_version_and_changes_are_noticed(project, home):
    project.write(application(MAIN))
    assert "web" in project.ask("definition", target="src/main.rs:1:10")
    assert not library(project, "get")
    unpack(home)
    unpack(home, version="1.3.0")
    assert library(project, "get") == "web 1.2.0"
    project.write(application(MAIN, "1.3.0"))
    assert library(project, "get") == "web 1.3.0"


def test_renamed_crates_lib_tables_and_their_own_dependencies(project, home):
    for version in "1.0.0", "2.0.0":
        unpack(home, "base", version, {"src/lib.rs": "pub struct Base;\n"})
    own = '[lib]\nname = "sum"\npath = "sum.rs"\n[dependencies.inner]\npackage = "base"'
    unpack(home, "sum-5", "1.0.0", {"sum.rs": "pub use inner::Base as Passed;\n"}, own)
    shared = '[workspace.dependencies]\nnew = { package = "base", version = "2" }\n'
    needs = '[dependencies]\nnew.workspace = true\nbase = "1.0"\nsum-5 = "1"'
    pins = {"app 0.1.0": ["base 1.0.0", "base 2.0.0", "sum-5"], "sum-5 1.0.0": ["base 2.0.0"]}
    project.write(
        {
            "Cargo.toml": shared,
            "Cargo.lock": lock(pins | {"base 1.0.0": [], "base 2.0.0": []}),
            "app/Cargo.toml": manifest("app", rest=needs),
            "app/src/main.rs": "use base::Base as A; use new::Base as B; use sum::Passed as C;\n",
        }
    )
    found = [library(project, word, "app/src/main.rs") for word in ("A;", "B;", "C;")]
    assert found == ["base 1.0.0", "base 2.0.0", "base 2.0.0"]


def test_a_git_checkout(project, home):
    checkout = home / "cargo/git/checkouts/kit-0123/abc1234"
    write(checkout / "crates/web", {**WEB, "Cargo.toml": manifest("web", "1.2.0")})
    project.write(application(MAIN, source="git+https://example.invalid/kit.git?tag=1#abc1234ff"))
    assert library(project, "get") == "web 1.2.0"


def vendor(folder):
    write(folder, {**WEB, "Cargo.toml": manifest("web", "1.2.0"), ".cargo-checksum.json": "{}"})


def test_a_vendor_folder(project, home):
    vendor(project.root / "vendor/web")
    project.write(application(MAIN))
    assert library(project, "get") == "web 1.2.0"


def test_the_toolchain_is_the_projects_or_the_default(project, home):
    toolchain(home, "1.80.0-x86_64", "1.80.0")
    toolchain(home, "nightly-x86_64", "1.99.0")
    toolchain(home)
    write(home, {"rustup/settings.toml": 'default_toolchain = "nightly-x86_64"\n'})
    project.write(application(MAIN))
    assert library(project, "Option") == "core 1.99.0"
    project.write({"rust-toolchain.toml": '[toolchain]\nchannel = "1.80.0"\n'})
    assert library(project, "Option") == "core 1.80.0"
    toolchain(home, "1.80.0-x86_64", "1.80.1-beta")
    assert library(project, "Option") == "core 1.80.1-beta"


def test_rust_src_path(project, home, monkeypatch):
    write(home / "rustc-1.70.0/library", STANDARD)
    monkeypatch.setenv("RUST_SRC_PATH", str(home / "rustc-1.70.0/library"))
    assert library(project.write(application(MAIN)), "Option") == "core 1.70.0"


def test_the_sysroot_beside_rustc(project, home, monkeypatch):
    write(home, {"usr/bin/rustc": ""})
    write(home / "usr" / LIBRARY, STANDARD)
    program = "lodemap_index.files.library_disk.LibraryDisk.program"
    monkeypatch.setattr(program, lambda *_: str(home / "usr/bin/rustc"))
    assert library(project.write(application(MAIN)), "Option") == "core"


@pytest.mark.parametrize("way", ["link", "folder link", "config", "lib", "mod", "lock", "path"])
def test_a_repository_cannot_have_other_files_read(project, home, way):
    private, crate = home / "private", project.root / "vendor/web"
    vendor(private / "web")
    files, outside = application(MAIN), f"{private}/web/src/lib.rs"
    if way in ("link", "lib", "mod"):
        vendor(crate)
    if way == "link":
        (crate / "src/client.rs").unlink()
        (crate / "src/client.rs").symlink_to(private / "web/src/client.rs")
    elif way == "folder link":
        (project.root / "vendor").symlink_to(private)
    elif way == "config":
        files[".cargo/config.toml"] = f'[source.v]\ndirectory = "{private}"\n'
    elif way == "lib":
        write(crate, {"Cargo.toml": manifest("web", "1.2.0", f'[lib]\npath = "{outside}"')})
    elif way == "mod":
        write(crate, {"src/lib.rs": f'#[path = "{outside}"] mod a;\npub use a::Client;\n'})
    elif way == "lock":
        unpack(home, "other")
        files["Cargo.lock"] = files["Cargo.lock"].replace("1.2.0", "1/../../../../../private/web")
    else:
        files["Cargo.toml"] = manifest("app", rest=f'[dependencies.web]\npath = "{private}/web"')
    project.write(files)
    assert "client.rs" not in str(defined(project, "src/main.rs", "get"))


def test_each_tool(project, home):
    client = unpack(home) / "src/client.rs"
    toolchain(home)
    project.write(application(MAIN))
    for target in "web::Client::get", f"{client}:9", f"{client}#Client.get":
        assert "Send a request." in project.ask("read", targets=[target])
    for target in "std::option::Option::unwrap", "Option::unwrap", "str::len", "u8::pow":
        assert "(core 1.95.0)" in project.ask("read", targets=[target])
    assert "Who is asked." in project.ask("read", targets=["web::header::HOST"])
    assert "status" in project.ask("outline", path="web::Response")
    assert project.uses("web::Client") == ["src/main.rs:1", "src/main.rs:2"]
    assert "more.rs" in project.ask("search", query="text", library="web")
    assert "result.rs" in project.ask("definition", target=f"{client}:9:33")
    assert "(1 crates)" in (status := project.ask("status")) and "rust-src 1.95.0" in status


def test_our_impl_does_not_hide_the_type_that_it_is_for(project, home):
    unpack(home)
    project.write(application(f"{MAIN}trait Mine {{}}\nimpl Mine for Client {{}}\n"))
    assert project.uses("Client") == ["src/main.rs:1", "src/main.rs:2", "src/main.rs:4"]


def test_references_needs_nothing_installed(project, home):
    project.write(application(MAIN))
    assert project.uses("web::Client") == ["src/main.rs:1", "src/main.rs:2"]
