package doctor

import (
	"context"
	"strings"
)

func (s Setup) allowlist() Check { return found(Unused, "none", "") }

// renderers checks the programs that the images tier reads manifests with.
func (s Setup) renderers(ctx context.Context) []Check {
	var present []string
	var checks []Check
	for _, r := range []struct {
		name, reads string
		try         []string
	}{
		{"kubectl", "a Kustomize folder", nil},
		{"helm", "a Helm chart", nil},
		{"docker compose", "a Compose file", []string{"docker", "compose", "version"}},
	} {
		program, _, _ := strings.Cut(r.name, " ")
		if s.Machine.OnPath(program) && (r.try == nil || run(ctx, r.try, s.Config.Environ(), "", "").err == nil) {
			present = append(present, r.name)
		} else {
			checks = append(checks, found(Unused, "no "+r.name+", so the images of "+r.reads+" cannot be checked", ""))
		}
	}
	if present == nil {
		return checks
	}
	return append([]Check{found(OK, strings.Join(present, ", "), "")}, checks...)
}
