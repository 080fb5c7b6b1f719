package experiment

import (
	"errors"
	"os/exec"
)

func canRunAgents() error {
	return errors.New("an experiment needs sh and process groups; run it under WSL")
}

func supervise(*exec.Cmd, func() bool) (*int, error) { return nil, canRunAgents() }
