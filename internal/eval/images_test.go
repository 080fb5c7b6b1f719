package eval

import (
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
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

const (
	testDigest    = "sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
	redisOnly     = `{"images": {"redis": {"approved_digests": ["` + testDigest + `"]}}}`
	podWithImage  = "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - image: "
	approvedRedis = "redis@" + testDigest
)

func TestWritingABadImageIsFlaggedAndAllowed(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.write(t, "project/deploy/app.yaml", podWithImage+approvedRedis)
	s.write(t, "project/draft.yaml", podWithImage+"nginx")
	tool := func(name string, pairs ...string) *call.Call {
		var members []call.Value
		for i := 0; i < len(pairs); i += 2 {
			members = append(members, call.NewString(pairs[i+1]).Named(pairs[i]))
		}
		return &call.Call{Tool: name, Input: call.NewObject(members...), Dir: s.project}
	}
	flag := func(c *call.Call) string {
		d := New(s.config).Evaluate(t.Context(), c, Deciding)
		if !d.Verdict.Allowed() {
			t.Errorf("refused: %s", d.Verdict.Reason)
		}
		for _, tier := range d.Tiers {
			if tier.Name == "images" && len(tier.Findings) > 0 {
				return tier.Findings[0].Level.String() + " " + tier.Findings[0].Reason
			}
		}
		return ""
	}
	bad := tool("Write", "file_path", "deploy/app.yaml", "content", podWithImage+"nginx")
	if got := flag(bad); got != "" {
		t.Errorf("with no allowlist: %s", got)
	}
	s.write(t, "project/"+imagecheck.AllowlistName, redisOnly)
	for _, c := range []*call.Call{
		bad,
		s.bash("cp draft.yaml deploy/app.yaml"),
		tool("Edit", "file_path", "deploy/app.yaml", "old_string", approvedRedis, "new_string", "nginx"),
		s.bash("cat > deploy/app.yaml <<EOF\n" + podWithImage + "nginx\nEOF"),
	} {
		if got := flag(c); !strings.HasPrefix(got, "warn [image-integrity] E_UNPINNED_LATEST: deploy/app.yaml:5: nginx") {
			t.Errorf("%s: got %q", c.Tool, got)
		}
	}
	for _, c := range []*call.Call{
		tool("Write", "file_path", "deploy/app.yaml", "content", podWithImage+approvedRedis),
		tool("Write", "file_path", "chart/templates/pod.yaml", "content", podWithImage+"{{ .Values.image }}"),
		tool("Write", "file_path", ".github/workflows/ci.yml", "content", "jobs: {test: {container: {image: golang}}}"),
		tool("Write", "file_path", "k8s/README.md", "content", podWithImage+"nginx"),
		tool("Write", "file_path", "k8s/Dockerfile", "content", "FROM golang\n# The image for containers"),
	} {
		if got := flag(c); got != "" {
			t.Errorf("%s", got)
		}
	}
}

func TestPolicySetsTheLevelOfTheImageCheck(t *testing.T) {
	t.Parallel()
	const cluster, compose = "kubectl run x --image nginx", "docker compose -f missing.yaml up"
	for _, c := range []struct {
		policy, line string
		want         call.Code
	}{
		{"builtin: {images: warn}", cluster, ""},
		{"builtin: {images: hold}", cluster, call.CodeHeld},
		{"builtin: {images: off}", compose, ""},
		{"builtin: {images.compose: off}", compose, ""},
		{"builtin: {images.compose: off}", cluster, imagecheck.CodeUnpinnedLatest},
		{"builtin: {images: off, images.compose: block}", compose, imagecheck.CodeUnparseable},
		{"allow: [{rule: images, command: kubectl run x}]", cluster, ""},
		{"allow: [{rule: images, command: kubectl run x}]", cluster + "; kubectl run y --image redis:7", imagecheck.CodeUnpinnedTag},
	} {
		s := newScratch(t)
		s.write(t, "project/"+imagecheck.AllowlistName, redisOnly)
		s.write(t, ".intutic/policy.yaml", "version: 1\n"+c.policy)
		if got := s.decide(s.bash(c.line)); got.Code != c.want {
			t.Errorf("%s, %s: got %q (%s), want %q", c.policy, c.line, got.Code, got.Reason, c.want)
		}
	}
}

func TestASandboxsDeploySeesOnlyItsProject(t *testing.T) {
	t.Parallel()
	testtool.Require(t, "docker-compose")
	s := newScratch(t).withRenderers()
	environ := append(s.config.Environ(), "HOST_VALUE=from-the-host")
	s.config.Environ = func() []string { return environ }
	s.config.RepoRoot, s.config.Sandbox = s.project, Sandbox{Root: "/workspace"}
	s.write(t, "host.env", "HOST_VALUE=from-the-host\n")
	s.write(t, "project/"+imagecheck.AllowlistName, redisOnly)
	s.write(t, "project/compose.yaml", "services: {a: {image: '${HOST_VALUE:-"+approvedRedis+"}'}}")
	including := func(file string) string {
		return "docker compose -f - up <<'EOF'\ninclude: [{path: compose.yaml, env_file: '" + file + "'}]\nEOF"
	}
	for line, allowed := range map[string]bool{
		"docker compose up":                                                  true,
		"docker compose --env-file ../host.env up":                           false,
		"COMPOSE_ENV_FILES=" + s.config.Home + "/host.env docker compose up": false,
		including(s.config.Home + "/host.env"):                               false,
		including("../host.env"):                                             false,
		including("${HOME}/host.env"):                                        false,
	} {
		c := s.bash(line)
		c.Dir = ""
		if got := s.decide(c); got.Allowed() != allowed || strings.Contains(got.Reason, "from-the-host") {
			t.Errorf("%s: got %q", line, got.Reason)
		}
	}
}
