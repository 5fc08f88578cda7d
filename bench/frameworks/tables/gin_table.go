// See table.go.

package main

import (
	"strings"

	"github.com/gin-gonic/gin"
)

func writeGinTable(engine *gin.Engine) {
	var rows [][4]string
	for _, route := range engine.Routes() {
		leftOut := ""
		if strings.Contains(route.Handler, "(*RouterGroup).") { // Static, StaticFS or StaticFile.
			leftOut = "library"
		}
		rows = append(rows, [4]string{route.Method, route.Path, handlerName(route.Handler), leftOut})
	}
	writeTableAndExit(rows)
}
