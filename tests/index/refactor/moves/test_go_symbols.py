import pytest

from tests.support.go_moves import check_move

MOVES = {
    "within a package only imports change": (
        "Shout",
        "a/loud.go",
        """
-- a/a.go
// Copyright Us.

package a

import (
    "fmt"
    text "strings"
)

// Shout is loud.
func Shout(s string) string { return text.ToUpper(s) + mark }

var mark = fmt.Sprint("!")
==
-- a/a.go
// Copyright Us.

package a

import (
    "fmt"
)

var mark = fmt.Sprint("!")
-- a/loud.go
// Copyright Us.

package a

import text "strings"

// Shout is loud.
func Shout(s string) string { return text.ToUpper(s) + mark }
""",
    ),
    "both sides and all users are requalified": (
        "a/a.go#Load",
        "b/b.go",
        """
-- a/a.go
package a

import "example.com/m/b"

func Load() int { return b.Size }

func Twice(Load int) int { return 2 * Load }

var First = Load()
-- a/a_test.go
package a_test

import alias "example.com/m/a"

var _ = alias.Load()
-- b/b.go
package b

const Size = 1
-- main.go
package main

import . "example.com/m/a"

func main() { Twice(Load()) }
==
-- a/a.go
package a

import "example.com/m/b"

func Twice(Load int) int { return 2 * Load }

var First = b.Load()
-- a/a_test.go
package a_test

import "example.com/m/b"

var _ = b.Load()
-- b/b.go
package b

const Size = 1

func Load() int { return Size }
-- main.go
package main

import (
    . "example.com/m/a"
    "example.com/m/b"
)

func main() { Twice(b.Load()) }
""",
    ),
    "a name that a local hides gets an alias": (
        "Load",
        "store/store.go",
        """
-- a/a.go
package a

func Load(int) int { return 1 }

func Early() int {
    store := Load(0)
    return store
}
-- a/late.go
package a

func Late(store int) int { return Load(store) }
==
-- a/a.go
package a

import "example.com/m/store"

func Early() int {
    store := store.Load(0)
    return store
}
-- a/late.go
package a

import storepkg "example.com/m/store"

func Late(store int) int { return storepkg.Load(store) }
""",
    ),
    "two imports of one name": (
        "Page",
        "a/text.go",
        """
-- html/template/t.go
package template

func New(string) int { return 0 }
-- text/template/t.go
package template

func New(string) int { return 0 }
-- a/html.go
package a

import "example.com/m/html/template"

var Page = template.New("")
-- a/text.go
package a

import "example.com/m/text/template"

var Mail = template.New("")
==
-- a/text.go
package a

import (
    templatepkg "example.com/m/html/template"
    "example.com/m/text/template"
)

var Mail = template.New("")

var Page = templatepkg.New("")
""",
    ),
    "a type takes its methods, and stays embedded and aligned": (
        "a/a.go#Base",
        "b/base.go",
        """
-- a/a.go
package a

type Base struct{ ID int }

func (b Base) One() int   { return 1 }
func (b Base) Three() int { return 3 }

type User struct {
    *Base
    Other Base   `json:"other"` // one
    Name  string `json:"name"`  // two
    N     int    `json:"n"`     // three
}

var u = User{Base: &Base{ID: 1}}.Base
-- a/more.go
package a

import "fmt"

func (b Base) String() string { return fmt.Sprint(b.ID) }
==
-- a/a.go
package a

import "example.com/m/b"

type User struct {
    *b.Base
    Other b.Base `json:"other"` // one
    Name  string `json:"name"`  // two
    N     int    `json:"n"`     // three
}

var u = User{Base: &b.Base{ID: 1}}.Base
-- a/more.go
package a
-- b/base.go
package b

import "fmt"

type Base struct{ ID int }

func (b Base) One() int   { return 1 }
func (b Base) Three() int { return 3 }

func (b Base) String() string { return fmt.Sprint(b.ID) }
""",
    ),
    "a key is qualified in a map, and not in a struct": (
        "a/a.go:3",
        "b/b.go",
        """
-- a/a.go
package a

const Red = "red"

type Paint struct{ Red int }

var names = map[string]Paint{
    Red:    {Red: 1}, // warm
    "blue": {},       // cold
    "x":    {},       // none
}
==
-- a/a.go
package a

import "example.com/m/b"

type Paint struct{ Red int }

var names = map[string]Paint{
    b.Red:  {Red: 1}, // warm
    "blue": {},       // cold
    "x":    {},       // none
}
""",
    ),
    "literals get their fields' names": (
        "Point",
        "geo/geo.go",
        """
-- a/a.go
package a

type Point struct{ X, Down int }

type Path []*Point

const Zero = 0

var (
    origin = Point{Zero, 0}
    line   = map[Point]Path{{1, 2}: {{3, 4}, {X: 5}}}
    tall   = Point{
        1,
        2,
    }
)
==
-- a/a.go
package a

import "example.com/m/geo"

type Path []*geo.Point

const Zero = 0

var (
    origin = geo.Point{X: Zero, Down: 0}
    line   = map[geo.Point]Path{{X: 1, Down: 2}: {{X: 3, Down: 4}, {X: 5}}}
    tall   = geo.Point{
        X:    1,
        Down: 2,
    }
)
""",
    ),
    "one of a group": (
        "Longest",
        "a/b.go",
        """
-- a/a.go
package a

var (
    A       = 1 // one
    Bb      = 2 // two
    Longest = 3 // three
)
==
-- a/a.go
package a

var (
    A  = 1 // one
    Bb = 2 // two
)
-- a/b.go
package a

var Longest = 3 // three
""",
    ),
    "the last of a group, with a raw string": (
        "Usage",
        "a/b.go",
        """
-- a/a.go
package a

const (
    A = iota

    // Usage is shown.
    Usage = `run
    it` +
        "!"
)
==
-- a/a.go
package a

const (
    A = iota
)
-- a/b.go
package a

// Usage is shown.
const Usage = `run
    it` +
    "!"
""",
    ),
    "the only one of a group": (
        "T",
        "a/b.go",
        """
-- a/a.go
package a

// Types.
type (
    T int
)

var V T
==
-- a/a.go
package a

var V T
-- a/b.go
package a

// Types.
type (
    T int
)
""",
    ),
    "a method within its package": (
        "T.m",
        "a/b.go",
        """
-- a/a.go
package a

type T[E any] struct{}

func (T[E]) m(E) {}
==
-- a/b.go
package a

func (T[E]) m(E) {}
""",
    ),
    "a new file is in the same builds": (
        "a/a_linux.go#open",
        "a/open.go",
        """
-- a/a_linux.go
//go:build amd64 || arm64

package a

func open() {}
-- a/a_windows.go
package a

func open() {}
==
-- a/open.go
//go:build (amd64 || arm64) && linux

package a

func open() {}
""",
    ),
    "an embedded string needs its import": (
        "page",
        "a/page.go",
        """
-- a/a.go
package a

import _ "embed"

//go:embed page.txt
var page string
-- a/page.txt
==
-- a/a.go
package a
-- a/page.go
package a

import _ "embed"

//go:embed page.txt
var page string
""",
    ),
    "an external test joins the package's own": (
        "helper",
        "a/own_test.go",
        """
-- a/a.go
package a

func F(int) {}
-- a/own_test.go
package a
-- a/a_test.go
package a_test

import (
    . "math/bits"

    "example.com/m/a"
)

func helper() { a.F(Len(1)) }
==
-- a/own_test.go
package a

import . "math/bits"

func helper() { F(Len(1)) }
""",
    ),
    "a dot import that would clash is qualified": (
        "Less",
        "b/b.go",
        """
-- order/order.go
package order

func Compare() int { return 0 }

func Equal() {}
-- a/a.go
package a

import . "example.com/m/order"

var Less = Compare() < 0
-- b/b.go
package b

func Equal() {}
==
-- b/b.go
package b

import "example.com/m/order"

func Equal() {}

var Less = order.Compare() < 0
""",
    ),
    "a package whose name is not its folder's": (
        "Use",
        "c/c.go",
        """
-- odd/odd.go
package even

func Map[T any](T) {}
-- a/a.go
package a

import "example.com/m/odd"

type Kept int

func Use() { even.Map[Kept](1) }
-- c/c.go
==
-- c/c.go
package c

import (
    "example.com/m/a"
    "example.com/m/odd"
)

func Use() { even.Map[a.Kept](1) }
""",
    ),
}


@pytest.mark.parametrize("case", MOVES)
def test_a_declaration_moves_and_go_accepts_the_result(bench, case):
    target, move, archive = MOVES[case]
    check_move(bench, archive, target, move)


def test_a_library_whose_path_does_not_tell_its_name_is_brought_along(bench):
    source = 'package a\n\nimport "x.org/nats-client.v2"\n\nvar Conn = nats.Dial()\n'
    bench.write({"go.mod": "module m\n", "a.go": source}).edit(target="Conn", move="b.go")
    assert (bench.text("a.go"), bench.text("b.go")) == ("package a\n", source)


def test_line_endings_are_kept(bench):
    source = b'\xef\xbb\xbfpackage a\r\n\r\nimport "os"\r\n\r\nvar \xc3\x89 = os.Args\r\n\r\nvar b = \xc3\x89\r\n'
    bench.write({"go.mod": "module m\n", "a.go": source}).edit(target="É", move="c/c.go")
    assert bench.text("a.go") == '\ufeffpackage a\r\n\r\nimport "m/c"\r\n\r\nvar b = c.É\r\n'
    assert bench.text("c/c.go") == 'package c\r\n\r\nimport "os"\r\n\r\nvar É = os.Args\r\n'
