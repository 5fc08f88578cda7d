import pytest

from tests.support.go_moves import check_move, laid_out

MOVES = {
    "a file joins another package": (
        "a/load.go",
        "b/load.go",
        """
-- a/a.go
package a

var Loaded = Load()
-- a/load.go
package a

import (
    "os"

    "example.com/m/b"
)

func Load() int { return len(os.Args) + b.Size + extra }

const extra = 1
-- b/b.go
package b

const Size = 1

var os = 1
==
-- a/a.go
package a

import "example.com/m/b"

var Loaded = b.Load()
-- b/load.go
package b

import (
    ospkg "os"
)

func Load() int { return len(ospkg.Args) + Size + extra }

const extra = 1
""",
    ),
    "a file starts a package": (
        "cmd/util.go",
        "go-text/v2/util.go",
        """
-- cmd/main.go
package main

func main() { Help() }
-- cmd/util.go
package main

func Help() {}
==
-- cmd/main.go
package main

import "example.com/m/go-text/v2"

func main() { text.Help() }
-- go-text/v2/util.go
package text

func Help() {}
""",
    ),
    "the last file of a package is merged into another": (
        "a/a.go",
        "b/a.go",
        """
-- a/a.go
package a

func A() {}
-- b/b.go
package b

import "example.com/m/a"

func B() { a.A() }
-- c/c.go
package c

import _ "example.com/m/a"
-- main.go
package main

import (
    "example.com/m/a"
    bee "example.com/m/b"
)

func main() { a.A(); bee.B() }
==
-- b/b.go
package b

func B() { A() }
-- c/c.go
package c

import _ "example.com/m/b"
-- main.go
package main

import (
    bee "example.com/m/b"
)

func main() { bee.A(); bee.B() }
""",
    ),
    "a folder is renamed with its package": (
        "a",
        "lib/zoo",
        """
-- a/a.go
// Package a is first.
package a

import "example.com/m/a/sub"

var A = sub.S
-- a/a_test.go
package a_test

import "example.com/m/a"

var _ = a.A
-- a/gen.go
//go:build ignore

package main
-- a/sub/sub.go
package sub

var S = 1
-- b/b.go
package b

import (
    _ "example.com/m/a"
    . "example.com/m/a/sub"
)

var B = S
-- c/c.go
package c

import "example.com/m/a"

func F(zoo int) int { return a.A + zoo }
-- main.go
package main

import (
    "example.com/m/a" // first
    "example.com/m/b" // second
)

func main() { println(a.A, b.B) }
==
-- lib/zoo/a.go
// Package zoo is first.
package zoo

import "example.com/m/lib/zoo/sub"

var A = sub.S
-- lib/zoo/a_test.go
package zoo_test

import "example.com/m/lib/zoo"

var _ = zoo.A
-- lib/zoo/gen.go
//go:build ignore

package main
-- b/b.go
package b

import (
    _ "example.com/m/lib/zoo"
    . "example.com/m/lib/zoo/sub"
)

var B = S
-- c/c.go
package c

import a "example.com/m/lib/zoo"

func F(zoo int) int { return a.A + zoo }
-- main.go
package main

import (
    "example.com/m/b"       // second
    "example.com/m/lib/zoo" // first
)

func main() { println(zoo.A, b.B) }
""",
    ),
    "a package that did not bear its folder's name keeps its own": (
        "cmd",
        "tools",
        """
-- cmd/main.go
package main

import "example.com/m/cmd/odd"

func main() { even.F() }
-- cmd/odd/odd.go
package even

func F() {}
==
-- tools/main.go
package main

import "example.com/m/tools/odd"

func main() { even.F() }
-- tools/odd/odd.go
package even

func F() {}
""",
    ),
    "what a folder embeds and reads goes with it": (
        "a",
        "b",
        """
-- a/a.go
package a

import "embed"

//go:embed pages/*.txt
var pages embed.FS
-- a/a_test.go
package a

var paths = []string{"pages/x.txt", "../go.mod"}
-- a/pages/x.txt
==
-- b/pages/x.txt
""",
    ),
    "a file that loses its suffix keeps its builds": (
        "a/a_linux.go",
        "a/unix.go",
        """
-- a/a_linux.go
package a

func open() {}
-- a/a_windows.go
package a

func open() {}
==
-- a/unix.go
//go:build linux

package a

func open() {}
""",
    ),
    "a test goes elsewhere": (
        "a/a_test.go",
        "b/a_test.go",
        """
-- a/a.go
package a

func F() {}
-- a/a_test.go
package a

func helper() { F() }
-- b/b.go
package b
==
-- b/a_test.go
package b

import "example.com/m/a"

func helper() { a.F() }
""",
    ),
    "a whole module keeps its import paths": (
        "lib",
        "third/party",
        """
-- go.mod
module example.com/m

go 1.21

require example.com/lib v0.0.0

replace example.com/lib => ./lib
-- main.go
package main

import "example.com/lib"

func main() { lib.F() }
-- lib/go.mod
module example.com/lib

replace example.com/m => ../
-- lib/lib.go
package lib

func F() {}
==
-- go.mod
module example.com/m

go 1.21

require example.com/lib v0.0.0

replace example.com/lib => ./third/party
-- third/party/go.mod
module example.com/lib

replace example.com/m => ../..
-- third/party/lib.go
package lib

func F() {}
""",
    ),
}


@pytest.mark.parametrize("case", MOVES)
def test_files_move_and_go_accepts_the_result(bench, case):
    target, move, archive = MOVES[case]
    check_move(bench, archive, target, move)


def test_the_answer_says_that_a_package_is_renamed(bench):
    laid_out(bench, "-- a/a.go\npackage a\n-- a/a_test.go\npackage a_test\n")
    assert bench.data(target="a", move="b")["edits"][0]["remarks"] == ["package a became b"]
