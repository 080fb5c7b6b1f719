package eval

import (
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/imagecheck"
	"intutic-gate/internal/testtool"
)

// withRenderers lets the gate find the programs that this test run has.
func (s *scratch) withRenderers() *scratch {
	s.config.Environ = func() []string {
		return []string{"HOME=" + s.config.Home, "PATH=" + os.Getenv("PATH"), "DOCKER_CONFIG=" + os.Getenv("DOCKER_CONFIG")}
	}
	return s
}

func TestImageVectors(t *testing.T) {
	t.Parallel()
	var set struct {
		Allowlist jsontext.Value
		Cases     []struct {
			Kind, Command, Expect string
			Files                 map[string]string
		}
	}
	if err := json.Unmarshal([]byte(readVectors(t, "images.json")), &set, json.MatchCaseInsensitiveNames(true)); err != nil || len(set.Cases) == 0 {
		t.Fatal(err)
	}
	renderers := map[string]string{"kustomize": "kubectl", "helm": "helm", "compose": "docker-compose"}
	for _, c := range set.Cases {
		t.Run(c.Kind, func(t *testing.T) {
			t.Parallel()
			if program := renderers[c.Kind]; program != "" {
				testtool.Require(t, program)
			}
			s := newScratch(t).withRenderers()
			s.write(t, "project/"+imagecheck.AllowlistName, string(set.Allowlist))
			for name, text := range c.Files {
				s.write(t, "project/"+name, text)
			}
			verdict := s.decide(s.bash(c.Command))
			got := string(verdict.Code)
			if got == "" {
				got = "allow"
			}
			if got != c.Expect && (c.Expect != "deny" || !strings.HasPrefix(got, "E_")) {
				t.Errorf("%s: got %s (%s), want %s", c.Command, got, verdict.Reason, c.Expect)
			}
		})
	}
}
