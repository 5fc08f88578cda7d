// See table.go.

package main

import (
	"net/http"
	"reflect"
	"runtime"
	"strings"

	"github.com/go-chi/chi/v5"
)

func writeChiTable(router chi.Routes) {
	var rows [][4]string
	add := func(method, path string, handler http.Handler, _ ...func(http.Handler) http.Handler) error {
		// Each mount ends in "/*", and Walk leaves one behind where two are adjacent.
		for strings.Contains(path, "/*/") {
			path = strings.ReplaceAll(path, "/*/", "/")
		}
		name := ""
		if value := reflect.ValueOf(handler); value.Kind() == reflect.Func {
			name = handlerName(runtime.FuncForPC(value.Pointer()).Name())
		}
		rows = append(rows, [4]string{method, path, name, ""})
		return nil
	}
	if err := chi.Walk(router, add); err != nil {
		panic(err)
	}
	writeTableAndExit(rows)
}
