package doctor

import (
	"strings"

	"intutic-gate/internal/imagecheck"
)

func allowlist(images imagecheck.Health) []Check {
	switch {
	case images.Allowlist == "":
		return []Check{found(Unused, "none here, so a deploy to a cluster or service is refused; `intutic-gate images init` writes one", "")}
	case images.Err != nil:
		return []Check{found(Fail, "every deploy is refused: "+images.Err.Error(), "correct "+images.Allowlist)}
	}
	checks := []Check{found(OK, count(images.Repositories, "image")+" in "+images.Allowlist, "")}
	for _, warning := range images.Warnings {
		checks = append(checks, found(Warn, warning, "correct or remove that entry"))
	}
	return atMost(checks)
}

// renderers checks the programs that the images tier reads manifests with.
func renderers(images imagecheck.Health) []Check {
	var checks []Check
	if len(images.Renderers) > 0 {
		checks = append(checks, found(OK, strings.Join(images.Renderers, ", "), ""))
	}
	switch missing := strings.Join(images.MissingRenderers, ", "); {
	case missing == "":
	case images.Allowlist == "":
		checks = append(checks, found(Unused, "not on PATH: "+missing, ""))
	default:
		checks = append(checks, found(Warn, "not on PATH, so a deploy that needs one to be read is refused: "+missing, "install those that you deploy with"))
	}
	return checks
}
