"""Small Java projects for the tests of moves. `a/Cart` is a class's file, and `test:a/Cart` too."""

import shutil
import subprocess
import tempfile

ROOTS = {"": "src/main/java", "test": "src/test/java", "web": "web/src/main/java"}


def path_of(short):
    """A name with an ending is a path already, and a folder ends with a slash."""
    short, mark, symbol = short.partition("#")
    root, _, name = short.rpartition(":")
    if "." in name:
        return short + mark + symbol
    ending = "" if name.endswith("/") else ".java"
    return f"{ROOTS[root]}/{name.rstrip('/')}{ending}{mark}{symbol}"


def text_of(short, body):
    """The package's clause goes in front, or in place of a `CLAUSE`."""
    package = short.rpartition(":")[2].rpartition("/")[0].replace("/", ".")
    if "." in short or not package:
        return f"{body}\n"
    clause = f"package {package};"
    return f"{body.replace('CLAUSE', clause)}\n" if "CLAUSE" in body else f"{clause}\n\n{body}\n"


def project(files):
    return {path_of(short): text_of(short, body) for short, body in files.items()}


def moves(*pairs):
    return [{"target": path_of(old), "move": path_of(new)} for old, new in pairs]


def doubts(answer):
    """Each as `File.java: why`."""
    found = [each for edit in answer["edits"] for each in edit.get("possible", ())]
    return sorted(f"{each['path'].rpartition('/')[2]}: {each['why']}" for each in found)


def assert_moved(bench, files, pairs, changed):
    """No doubt is listed, the files are as expected, and they compile if there is a JDK."""
    answer = bench.write(project(files)).data(*moves(*pairs))
    after = {short: body for short, body in (files | changed).items() if body is not None}
    assert {path: data.decode() for path, data in bench.bytes().items()} == project(after)
    assert doubts(answer) == []
    if javac := shutil.which("javac"):
        with tempfile.TemporaryDirectory() as classes:
            command = [javac, "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-d", classes]
            sources = bench.root.rglob("*.java")
            done = subprocess.run([*command, *sources], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
