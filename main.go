// Command intutic-gate stands between an AI agent and its tools: it allows a
// call, blocks it, or holds it for a person.
package main

import (
	"os"

	"intutic-gate/cmd"
)

//go:generate go test . -run TestGeneratedFilesAreCurrent -update

// version is set by the release build.
var version = "dev"

func main() {
	os.Exit(cmd.Main(version))
}
