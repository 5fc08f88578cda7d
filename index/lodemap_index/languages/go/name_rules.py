"""Which of Go's free names are undefined, and which package would supply one."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from lodemap_index.languages.go.packages import OWN, UNNAMED, likely_name, package, split
from lodemap_index.languages.name_rules import (
    Import,
    NameRules,
    Sight,
    SpellingRules,
    UndefinedRules,
    UnusedRules,
)
from lodemap_index.languages.rules import word_set
from lodemap_index.languages.spec import PACKAGE
from lodemap_index.lowering.manifests import join, upwards

PREDECLARED = word_set(
    "_ any append bool byte cap clear close comparable complex complex128 complex64 copy delete"
    " error false float32 float64 imag int int16 int32 int64 int8 iota len make max min new nil"
    " panic print println real recover rune string true uint uint16 uint32 uint64 uint8 uintptr"
)
STANDARD_PATHS = word_set(
    "archive/tar archive/zip bufio bytes cmp compress/flate compress/gzip compress/zlib"
    " container/heap container/list container/ring context crypto crypto/aes crypto/cipher"
    " crypto/ecdsa crypto/ed25519 crypto/elliptic crypto/hmac crypto/md5 crypto/rand crypto/rsa"
    " crypto/sha1 crypto/sha256 crypto/sha512 crypto/subtle crypto/tls crypto/x509 crypto/x509/pkix"
    " database/sql database/sql/driver embed encoding encoding/asn1 encoding/base32"
    " encoding/base64 encoding/binary encoding/csv encoding/gob encoding/hex encoding/json"
    " encoding/pem encoding/xml errors expvar flag fmt go/ast go/format go/parser go/token go/types"
    " hash hash/crc32 hash/fnv hash/maphash html html/template image image/color image/draw"
    " image/gif image/jpeg image/png io io/fs io/ioutil iter log log/slog maps math math/big"
    " math/bits math/cmplx math/rand mime mime/multipart net net/http net/http/cookiejar"
    " net/http/httptest net/http/httptrace net/http/httputil net/http/pprof net/mail net/netip"
    " net/rpc net/smtp net/textproto net/url os os/exec os/signal os/user path path/filepath"
    " reflect regexp runtime runtime/debug runtime/pprof slices sort strconv strings sync"
    " sync/atomic syscall testing testing/fstest testing/iotest testing/quick text/scanner"
    " text/tabwriter text/template time unicode unicode/utf16 unicode/utf8 unique unsafe"
)
_GENERATORS_INPUT = (".proto", ".templ", ".y", ".rl", ".peg", ".qtpl", ".g4", ".graphql", ".swig")
_MODULE = re.compile(r'(?m)^module\s+"?([^\s"]+)')


class GoUndefined(UndefinedRules):
    checks_members = True

    def is_predeclared(self, name: str) -> bool:
        return name in PREDECLARED

    def sight_through(self, specifier: str, name: str, is_read: bool) -> Sight:
        if specifier.startswith(OWN):
            return Sight.POOR if self._may_lack_files else Sight.FULL
        if not specifier.startswith(UNNAMED):  # A dot import, which has only exported names.
            return Sight.NONE if name[0].isupper() else Sight.FULL
        # The package's name may differ from its path's last step, and be this one.
        path = specifier.removeprefix(UNNAMED)
        if is_read or _is_standard(path) or not self.spells(r"\bNAME\.[A-Z]", name):
            return Sight.FULL
        return Sight.NONE if name.lower() in re.sub(r"[-_.]", "", path.lower()) else Sight.POOR

    @cached_property
    def _may_lack_files(self) -> bool:
        """Whether the package has code that is not indexed, or that may not be generated yet."""
        tree = self.tree
        inputs = [path for path in tree.not_code if path.endswith(_GENERATORS_INPUT)]
        inputs += [path for path in tree.skipped if path.endswith(".go")]
        if any(posixpath.dirname(path) == self.folder for path in inputs):
            return True
        near = [p for p in tree.mentioning("generate") if posixpath.dirname(p) == self.folder]
        return any("//go:generate" in tree.text(path) for path in near)

    def may_export_unseen(self, name: str) -> bool:
        return self._may_lack_files


class GoUnused(UnusedRules):
    is_an_error = True

    def is_kept(self, imported: Import, start: int, home: str) -> bool:
        """Without the package at hand, its name is only a guess."""
        if imported.module == "C":
            return True
        has_alias = not self.text.startswith((b'"', b"`"), start)
        if has_alias or _is_standard(imported.module):
            return False
        if home.startswith(PACKAGE):
            return split(home)[1] != imported.local
        return bool(self._unexplained_qualifiers)

    @cached_property
    def _unexplained_qualifiers(self) -> set[str]:
        """The words before a dot that the file neither declares nor imports."""
        declared = {name for scope in self.facts.scopes for name in scope.names}
        words = re.finditer(rb"(?<![\w.)\]])([a-zA-Z]\w*)\.[A-Z]", self.text)
        return {found[1].decode() for found in words if self.is_code(found.start())} - declared


class GoSpelling(SpellingRules):
    def standard_imports(self, name: str) -> Sequence[Import]:
        return [
            Import(path, (), name) for path in sorted(STANDARD_PATHS) if likely_name(path) == name
        ]

    def is_in_reach(self, imported: Import, home: str) -> bool:
        if imported.members or not self.spells(r"\bNAME\.[A-Z]", imported.local):
            return False
        if not home.startswith(PACKAGE):
            return True
        folder = split(home)[0]
        owner = f"/{folder}/".rpartition("/internal/")[0]
        is_own = folder == self.folder and not re.search(rb"(?m)^package \w+_test\b", self.text)
        return not is_own and f"/{self.folder}/".startswith(f"{owner}/")

    def modules_named(self, name: str) -> Iterable[str]:
        clause = re.compile(rf"(?m)^package {re.escape(name)}\b")
        paths = [p for p in self.tree.mentioning(name) if p.endswith(".go") and name != "main"]
        likely = [path for path in paths if f"/{name}/" in f"/{path}" or "/" not in path]
        folders = {posixpath.dirname(p) for p in likely if clause.search(self.tree.text(p))}
        return [package(folder, name) for folder in sorted(folders)]

    def specifiers(self, home: str, model: str, others: Collection[str]) -> Iterable[str]:
        if not home.startswith(PACKAGE):
            return
        folder = split(home)[0]
        for above in upwards(folder):
            manifest = join(above, "go.mod")
            if manifest in self.tree.paths and (module := _MODULE.search(self.tree.text(manifest))):
                yield join(module[1], folder[len(above) :].lstrip("/"))

    def statement(self, imported: Import) -> str:
        alias = "" if likely_name(imported.module) == imported.local else f"{imported.local} "
        return f'import {alias}"{imported.module}"'


def _is_standard(path: str) -> bool:
    return path in STANDARD_PATHS or path == "C" or path.rpartition("/")[0] in STANDARD_PATHS


RULES = NameRules(GoUndefined, GoUnused, GoSpelling)
