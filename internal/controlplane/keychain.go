package controlplane

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// keychainMarker stands in credentials.json for a key that Intutic's CLI put in the system's store.
const keychainMarker = "keychain"

func readKeychain(workspaceID string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	lookup := exec.CommandContext(ctx, "secret-tool", "lookup", "workspace", workspaceID, "service", "intutic")
	if runtime.GOOS == "darwin" {
		lookup = exec.CommandContext(ctx, "security", "find-generic-password", "-a", "token", "-s", "intutic:workspace:"+workspaceID, "-w")
	}
	lookup.WaitDelay = 100 * time.Millisecond
	out, err := lookup.Output()
	key := strings.TrimSpace(string(out))
	if err != nil || key == "" {
		return "", fmt.Errorf("%w: the stored key is in the system's keychain, and %s did not give it", ErrNoKey, lookup.Args[0])
	}
	return key, nil
}
