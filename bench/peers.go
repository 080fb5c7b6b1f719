package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/shell"
)

// A peer is another guard's Claude Code hook.
type peer struct {
	name string
	argv []string
}

// parsePeer reads name=command. The command is split here, so that no shell is timed with it.
func parsePeer(text string) (peer, error) {
	name, command, _ := strings.Cut(text, "=")
	argv, err := shell.Fields(command, nil)
	if err != nil {
		return peer{}, err
	}
	if name == "" || len(argv) == 0 {
		return peer{}, errors.New("write it as name=command")
	}
	argv[0], err = locate(argv[0])
	return peer{name, argv}, err
}

// locate gives a program a path that holds in any folder.
func locate(program string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

const safetyNetVersion = "2.4.5"

// safetyNet returns cc-safety-net, installing it into the user's cache folder the first time.
func safetyNet() (peer, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return peer{}, err
	}
	dir := filepath.Join(cache, "intutic-gate", "peers", "cc-safety-net-"+safetyNetVersion)
	program := filepath.Join(dir, "node_modules", ".bin", "cc-safety-net")
	if _, missing := os.Stat(program); missing != nil {
		err = runTool(exec.Command("npm", "install", "--ignore-scripts", "--prefix", dir, "cc-safety-net@"+safetyNetVersion))
	}
	return peer{"cc-safety-net " + safetyNetVersion, []string{program, "hook", "--coding-cli"}}, err
}

// answered accepts any verdict from a peer, but not a crash.
func answered(o outcome) error {
	if o.exit != 0 && o.exit != 2 {
		return fmt.Errorf("no verdict: %s", o)
	}
	return nil
}

// verdict is what Claude Code would make of a hook's answer.
func verdict(o outcome) string {
	says := func(decision string) bool {
		return regexp.MustCompile(`"(permissionDecision|decision)"\s*:\s*"(` + decision + `)"`).MatchString(o.stdout)
	}
	switch {
	case o.exit == 2, says("deny|block"):
		return "refused"
	case says("ask"):
		return "asked"
	}
	return "allowed"
}
