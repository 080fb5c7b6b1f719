// Command man writes one compressed manual page for each command, for the packages.
//
//	go run ./release/man FOLDER
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"intutic-gate/cmd"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./release/man FOLDER")
	}
	if err := errors.Join(os.MkdirAll(os.Args[1], 0o755), writePages(cmd.Tree(), os.Args[1])); err != nil {
		log.Fatal(err)
	}
}

func writePages(command *cobra.Command, folder string) error {
	var page bytes.Buffer
	compressed := gzip.NewWriter(&page)
	command.DisableAutoGenTag = true
	err := doc.GenMan(command, &doc.GenManHeader{Source: "intutic-gate", Manual: "intutic-gate manual"}, compressed)
	name := strings.ReplaceAll(command.CommandPath(), " ", "-") + ".1.gz"
	err = errors.Join(err, compressed.Close(), os.WriteFile(filepath.Join(folder, name), page.Bytes(), 0o644))
	for _, below := range command.Commands() {
		if below.IsAvailableCommand() {
			err = errors.Join(err, writePages(below, folder))
		}
	}
	return err
}
