"""Python environments as installers leave them."""

import textwrap

SITE = "lib/python3.12/site-packages"

WEB = {
    "web/__init__.py": "from ._client import Client as Client, Response\nfrom .forms import Form\n",
    "web/_client.py": '''\
        from typing import Any, Callable, Generic, TypeVar, overload
        T = TypeVar("T")
        class Response:
            status: int
            extra: Any
            def text(self) -> str: ...
        class Column(Generic[T]):
            @overload
            def __get__(self, instance: None, owner) -> "Column[T]": ...
            @overload
            def __get__(self, instance: object, owner) -> T: ...
            def like(self): ...
        class Client:
            title: str
            def __init__(self, hook=None):
                self.hook = hook
            def get(self, url: str, *, timeout: float = 5) -> Response:
                """Send a request."""
                return Response()
            def load(self, kind: type[T], key: int) -> T | None: ...
            def each(self, visit: Callable[[Response], None]): ...
            def close(self): ...
        ''',
    "web/forms.py": """\
        class Form:
            def run(self, name):
                return getattr(self, "clean_%s" % name)(), self.summary()
        """,
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))


def environment(folder, config="version = 3.12.1\n"):
    write(folder, {"pyvenv.cfg": config})
    (folder / SITE).mkdir(parents=True, exist_ok=True)
    return folder / SITE


def install(site, name="web-kit", version="1.2", files=WEB, metadata=None):
    info = f"{name.replace('-', '_')}-{version}.dist-info"
    record = "".join(f"{path},,\n" for path in files)
    listed = {f"{info}/{key}": text for key, text in {"RECORD": record, **(metadata or {})}.items()}
    write(site, files | listed)
    return site / info


def place(project, path, word, nth=-1):
    """The target for the last occurrence of a word in a file."""
    found = [
        f"{path}:{number}:{column + 1}"
        for number, line in enumerate((project.root / path).read_text().split("\n"), 1)
        for column in range(len(line))
        if line.startswith(word, column)
    ]
    return found[nth]


def defined(project, path, word, nth=-1):
    """The file and the name that a word leads to."""
    answer = project.answer("definition", target=place(project, path, word, nth))
    return [f"{each.path.rpartition('/')[2]} {each.name}" for each in answer.definitions][:1]
