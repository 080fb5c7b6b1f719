package imagecheck

import (
	"os"
	"slices"
	"strings"
	"testing"

	"intutic-gate/internal/place"
)

func TestReferencesHaveOneSpelling(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]Reference{
		"redis":                          {Repository: "docker.io/library/redis"},
		"library/redis:7":                {"docker.io/library/redis", "7", ""},
		"docker.io/redis":                {Repository: "docker.io/library/redis"},
		"index.docker.io/acme/api":       {Repository: "docker.io/acme/api"},
		"localhost/api":                  {Repository: "localhost/api"},
		"localhost:5000":                 {"docker.io/library/localhost", "5000", ""},
		"reg.example.com:5000/api":       {Repository: "reg.example.com:5000/api"},
		"Reg.Example.com:443/api:V1@x:y": {"reg.example.com/api", "V1", "x:y"},
		"[::1]:5000/api:1":               {"[::1]:5000/api", "1", ""},
		"reg.example.com/a/b/c@sha256:1": {"reg.example.com/a/b/c", "", "sha256:1"},
	} {
		if got, err := ParseReference(text); got != want || err != nil {
			t.Errorf("%q: got %+v (%v), want %+v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "API", "a:", "a@", "a//b", "r.io/shop/../x", "r.io/", "a b", "https://r.io/a", "${IMAGE}", "r.io/ѕhop"} {
		if got, err := ParseReference(text); err == nil {
			t.Errorf("%q was read as %+v", text, got)
		}
	}
}

func TestARegistryPrefixEndsAtASlash(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		entry, repository string
		want              bool
	}{
		{"ghcr.io/acme", "ghcr.io/acme/api", true},
		{"ghcr.io/acme/", "ghcr.io/acme/api", true},
		{"ghcr.io/acme/api", "ghcr.io/acme/api", true},
		{"index.docker.io", "docker.io/library/redis", true},
		{"acme", "docker.io/acme/api", true},
		{"redis", "docker.io/library/redis", true},
		{"docker.io/redis", "docker.io/library/redis", true},
		{"ghcr.io/acme", "ghcr.io/acme-x/api", false},
		{"ghcr.io", "ghcr.io.example.net/api", false},
		{"r.io:500", "r.io:5000/api", false},
		{"r.io", "r.io:5000/api", false},
		{"", "docker.io/library/redis", false},
	} {
		if got := underPrefix(c.repository, c.entry); got != c.want {
			t.Errorf("%q under %q: got %v", c.repository, c.entry, got)
		}
	}
}

func TestOnlyOneVersionIsFixed(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]bool{
		"acme/db@1.2.3": true, "acme/db@v1.2.3-rc.1": true, "oci://r.io/db:1.2.3": true, "oci://r.io/db@sha256:ab": true,
		"https://e.com/db-1.2.3.tgz": true, "https://e.com/download/v1.2.3/a.yaml": true, "https://e.com/a/b/0f3a9c1/a.yaml": true,
		"https://e.com/app-1.2.3.yaml": true, "github.com/a/b//c?ref=v1.2": true, "git@e.com:a/b?ref=0f3a9c1": true,

		"acme/db": false, "acme/db@1.2": false, "acme/db@1.2.x": false, "acme/db@>=1.2.3": false, "oci://r.io/db2": false,
		"https://e.com:8443/a.yaml": false, "https://e.com/k8s/a.yaml": false, "https://e.com/releases/latest/download/v2.yaml": false,
		"https://e.com/a/b/main/v1/a.yaml": false, "github.com/a/b?ref=main": false, "github.com/a/b?ref=my-branch": false,
	} {
		if got := isFixed(source); got != want {
			t.Errorf("%s: got %v", source, got)
		}
	}
}

func TestAllowlistsAreReadAsWritten(t *testing.T) {
	t.Parallel()
	const listed = `"images": {"API": {"approved_digests": ["GOODSUM"]}}`
	for _, c := range []struct{ list, image, want string }{
		{`{}`, "APPROVED", "E_UNKNOWN_IMAGE"},
		{"\uFEFF{\r\n" + listed + "\r\n}\r\n", "APPROVED", allowed},
		{`{"require_digest": null, ` + listed + `}`, "API:1", "E_UNPINNED_TAG"},
		{`{"require_digest": false, ` + listed + `}`, "API:1", allowed},
		{`{"require_digest": false, ` + listed + `}`, "API:latest", "E_UNPINNED_LATEST"},
		{`{"require_digest": false, ` + listed + `}`, "API@OTHERSUM", "E_DIGEST_MISMATCH"},
		{`{"require_digest": false, ` + listed + `}`, "redis:7", "E_UNKNOWN_IMAGE"},
		{`{"require_digest": false, ` + listed + `}`, "API:$TAG", "computed"},
		{`{` + listed + `}`, "API:latest@GOODSUM", allowed},
		{`{"images": {"docker.io/redis": {"approved_digests": ["GOODSUM"]}, "redis": {}}}`, "library/redis@GOODSUM", allowed},
		{``, "APPROVED", "E_MANIFEST_UNPARSEABLE … image-allowlist.json:1"},
		{`null`, "APPROVED", "holds no object"},
		{"{\n\"require_digest\": \"no\"}", "APPROVED", "json:2: require_digest has the wrong type"},
		{`{` + listed + `, ` + listed + `}`, "APPROVED", "duplicate"},
		{`{"version": 2, ` + listed + `}`, "APPROVED", "needs a newer intutic-gate"},
	} {
		p := newProject(t)
		p.write(AllowlistName, c.list)
		p.expect("kubectl run x --image "+c.image, c.want)
	}
}

func TestApprovingKeepsTheRestOfTheFile(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	file := p.dir + "/" + AllowlistName
	p.write(AllowlistName, `{"owner": {"id": 12345678901234567890}, "registries_allowed": ["docker.io"], "images": {"redis": {"note": "cache", "approved_digests": ["GOODSUM"]}}}`)
	list, err := LoadAllowlist(place.LocalDisk(), file)
	p.must(err)
	for _, c := range []struct {
		ref  string
		want Approval
	}{
		{"docker.io/library/redis:8@OTHERSUM", Approval{spell("docker.io/library/redis@OTHERSUM"), true, ""}},
		{"redis@OTHERSUM", Approval{spell("docker.io/library/redis@OTHERSUM"), false, ""}},
		{"APPROVED", Approval{spell("APPROVED"), true, spell("API")}},
	} {
		if got, err := list.Approve(spell(c.ref)); got != c.want || err != nil {
			t.Errorf("%s: got %+v (%v), want %+v", c.ref, got, err, c.want)
		}
	}
	p.must(list.Save(file))
	text, err := os.ReadFile(file)
	p.must(err)
	p.compare(file, string(text), `12345678901234567890 … "note": "cache" … "require_digest": true`)
	if strings.Contains(string(text), "library") {
		t.Errorf("redis is listed twice: %s", text)
	}
	p.expect("kubectl create deploy x --image redis@GOODSUM --image redis@OTHERSUM --image APPROVED", allowed)
}

func TestHealthNamesWhatCanNeverMatch(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("../bin/helm", "")
	p.write("bin/kubectl", "")
	p.env["PATH"] = p.dir + "/bin" + listSeparator + p.home + "/bin"
	p.write(AllowlistName, `{"$schema": "", "require_digests": false, "registries_allowed": ["docker.io"], "approved_sources": ["acme/db"],
		"images": {"redis:7": {}, "API": {}, "nginx": {"approved_digests": ["abc"]}}}`)
	h := p.checker().Health()
	p.compare("warnings", strings.Join(h.Warnings, "\n"), `"require_digests" … "acme/db" … "redis:7" … "API" is outside … "abc"`)
	if len(h.Warnings) != 5 || h.Err != nil || h.Repositories != 2 || !slices.Equal(h.Renderers, []string{"helm"}) || len(h.MissingRenderers) != 2 {
		t.Errorf("got %+v", h)
	}
	p.write(AllowlistName, "{")
	if h := p.checker().Health(); h.Err == nil {
		t.Errorf("a broken allowlist gave %+v", h)
	}
}
