// Write the routes of a Gin or chi application.
//
// Copy this file, and gin_table.go or chi_table.go, into the application's main package. Call
// writeGinTable or writeChiTable where it would listen. ROUTE_TABLE names the file to write.

package main

import (
	"encoding/json"
	"os"
	"regexp"
	"runtime/debug"
	"strings"
)

var closureName = regexp.MustCompile(`\.func\d+`)

// handlerName turns "example.com/app/api.(*Users).List-fm" into "Users.List".
// It is empty for a closure and for a library's code.
func handlerName(symbol string) string {
	build, _ := debug.ReadBuildInfo()
	isOwn := strings.HasPrefix(symbol, build.Main.Path) || strings.HasPrefix(symbol, "main.")
	if !isOwn || closureName.MatchString(symbol) {
		return ""
	}
	_, name, _ := strings.Cut(symbol[strings.LastIndex(symbol, "/")+1:], ".")
	return strings.NewReplacer("(", "", "*", "", ")", "", "-fm", "").Replace(name)
}

func writeTableAndExit(rows [][4]string) {
	data, _ := json.Marshal(rows)
	if err := os.WriteFile(os.Getenv("ROUTE_TABLE"), data, 0o644); err != nil {
		panic(err)
	}
	os.Exit(0)
}
