"""A small JDK, and artifacts as Maven and Gradle keep them."""

import hashlib
import io
import re
import textwrap
import zipfile

_CLASSES = {
    "java.lang": """
        public class Object { public String toString() {} public boolean equals(Object o) {} }
        public final class String implements CharSequence { public int length() {} }
        public interface CharSequence { int length(); }
        public abstract class Number { public abstract int intValue(); }
        public final class Integer extends Number { public int intValue() {} }
        public final class Long extends Number { public int intValue() {} }
        public final class Double extends Number { public int intValue() {} }
        public final class Class<T> { public T cast(Object o) {} }
        public interface Runnable { void run(); }
        public interface Iterable<T> { java.util.Iterator<T> iterator(); }
        public class Thread { private String name; int priority; public void run() {} }
        public class Enum<E> { public String name() {} public static <T> T valueOf(Class<T> c, String s) {} }
    """,
    "java.util": """
        public interface Iterator<E> { E next(); }
        public interface List<E> extends Iterable<E> { E get(int i); E remove(int i); boolean remove(Object o); java.util.stream.Stream<E> stream(); static <E> List<E> of(E... all) {} }
        public interface Map<K, V> { V get(Object k); List<Entry<K, V>> entries(); interface Entry<K, V> { V getValue(); } }
        class Node {}
    """,
    "java.util.function": """
        public interface Function<T, R> { R apply(T t); }
        public interface Supplier<T> { T get(); }
    """,
    "java.util.stream": """
        public interface Stream<T> { <R> Stream<R> map(Function<? super T, ? extends R> f); T first(); <R, A> R collect(Collector<? super T, A, R> c); }
        public interface Collector<T, A, R> {}
        public class Collectors { public static <T> Collector<T, ?, List<T>> toList() {} public static <T, K, A, D> Collector<T, ?, Map<K, D>> groupingBy(Function<? super T, ? extends K> f, Collector<? super T, A, D> c) {} }
    """,
}  # fmt: skip


def sources(package, text):
    """A file for each line, which declares one class."""
    head = f"package {package};\nimport java.util.*; import java.util.function.*;\n"
    lines = textwrap.dedent(text).strip().split("\n")
    names = [re.search(r"(?:class|interface|enum) (\w+)", line)[1] for line in lines]
    folder = package.replace(".", "/")
    return {f"{folder}/{n}.java": f"{head}{line}\n" for n, line in zip(names, lines, strict=True)}


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return path


def jdk(home, version="17.0.2", has_sources=True):
    put(home / "release", f'JAVA_VERSION="{version}"\n')
    files = {path: text for each in _CLASSES.items() for path, text in sources(*each).items()}
    if has_sources and version.startswith("1."):
        put(home / "src.zip", zipped(files))
    elif has_sources:
        put(home / "lib/src.zip", zipped({f"java.base/{p}": text for p, text in files.items()}))
    return home


def _named(coordinates):
    tags = ("groupId", "artifactId", "version")
    return "".join(f"<{t}>{v}</{t}>" for t, v in zip(tags, coordinates.split(":"), strict=False))


def _listed(dependencies):
    """Each is its coordinates and, after a space, any further elements."""
    parts = [each.partition(" ") for each in dependencies]
    inner = "".join(f"<dependency>{_named(c)}{rest}</dependency>" for c, _, rest in parts)
    return f"<dependencies>{inner}</dependencies>"


def pom(coordinates, *dependencies, managed=(), parent="", rest=""):
    return (
        '<project xmlns="urn:pom">'
        + (parent and f"<parent>{_named(parent)}</parent>")
        + f"{_named(coordinates)}{rest}{_listed(dependencies)}"
        + f"<dependencyManagement>{_listed(managed)}</dependencyManagement></project>"
    )


class Store:
    def __init__(self, top, is_gradles=False):
        self.top, self._is_gradles = top, is_gradles

    def path(self, coordinates, ending="-sources.jar"):
        group, artifact, version = coordinates.split(":")
        name = f"{artifact}-{version}{ending}"
        if not self._is_gradles:
            return self.top / group.replace(".", "/") / artifact / version / name
        digest = hashlib.sha256(name.encode()).hexdigest()[:8]
        return self.top / "caches/modules-2/files-2.1" / group / artifact / version / digest / name

    def add(self, coordinates, *dependencies, files=None, **parts):
        """Unless files are given, `org:web:1` has the class `org.web.Web`."""
        group, artifact, _ = coordinates.split(":")
        if files is None:
            files = sources(f"{group}.{artifact}", f"public class {artifact.title()} {{}}")
        put(self.path(coordinates, ".pom"), pom(coordinates, *dependencies, **parts))
        put(self.path(coordinates), zipped(files))
        return self

    def add_pom(self, coordinates, *dependencies, rest="", **parts):
        text = pom(coordinates, *dependencies, rest=f"<packaging>pom</packaging>{rest}", **parts)
        put(self.path(coordinates, ".pom"), text)
        return self


def machine(tmp_path, monkeypatch):
    """Maven's repository, on a machine that has the small JDK."""
    for name in "MAVEN_OPTS", "MAVEN_ARGS", "GRADLE_USER_HOME":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("JAVA_HOME", str(jdk(tmp_path / "jdk")))
    return Store(tmp_path / "user/.m2/repository")


def versions(project, *artifacts, folder=""):
    """Those that the imports of some artifacts' classes lead to."""
    path = f"{folder}/src/Probe.java".lstrip("/")
    project.write({path: "".join(f"import org.{a}.{a.title()};\n" for a in artifacts)})
    places = [f"{path}:{n + 1}:{13 + len(name)}" for n, name in enumerate(artifacts)]
    found = [project.answer("definition", target=place).library for place in places]
    return [each and each.version for each in found]
