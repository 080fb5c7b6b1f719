package secrets

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// random makes n bytes of a set, the same ones for the same seed. Samples are
// built with it, so that no credential stands in the repository.
func random(seed uint64, n int, set charset) string {
	r, ix := rand.New(rand.NewPCG(seed, 1)), loadIndex()
	var b []byte
	for len(b) < n {
		if c := byte(r.IntN(128)); ix.sets[c]&set != 0 {
			b = append(b, c)
		}
	}
	return string(b)
}

func mixed(n int) string { return random(7, n, alnum) }

func sample(f form, seed uint64, n int) string {
	if f.id == "sendgrid_api_key" {
		return f.prefix + random(seed, 22, alnum) + "." + random(seed+1, n-23, alnum)
	}
	return f.prefix + random(seed, n, f.body&^(dot|equals))
}

func pem(label, separator string) string {
	return strings.Join([]string{"-----BEGIN " + label + "-----", mixed(64), random(2, 64, base64), "AbC=", "-----END " + label + "-----"}, separator)
}

func TestEveryFormIsFoundAtEveryOffset(t *testing.T) {
	t.Parallel()
	for _, f := range prefixedForms {
		for i, before := range []string{"", " ", `="`, "X1=", `a\n`, "${T:-", "t%3D", "https://x:"} {
			for _, n := range []int{f.min, f.max} {
				key := sample(f, uint64(i), n)
				for _, after := range []string{"", `" more`, ". More"} {
					text := before + key + after
					if m, _ := Find(text); m.Shape != f.id || text[m.Start:m.End] != key {
						t.Errorf("%s after %q: got %+v in %q", f.id, before, m, text)
					}
				}
			}
		}
	}
	for _, f := range labelledForms {
		value := random(3, f.min, f.body)
		text := `"` + strings.ToUpper(f.prefix) + `": "` + value + `"`
		if m, _ := Find(text); m.Shape != f.id || text[m.Start:m.End] != value {
			t.Errorf("%s: got %+v", f.id, m)
		}
	}
}

func TestRandomKeysAreRarelyTakenForPlaceholders(t *testing.T) {
	t.Parallel()
	const tries = 500
	for _, f := range prefixedForms {
		missed := 0
		for seed := range uint64(tries) {
			if _, ok := Find(sample(f, seed, f.min)); !ok {
				missed++
			}
		}
		if missed > tries/100 {
			t.Errorf("%s: missed %d of %d", f.prefix, missed, tries)
		}
	}
}

func TestFindTellsLiveFromLookalike(t *testing.T) {
	t.Parallel()
	header := "-----BEGIN RSA PRIVATE" + " KEY-----"
	for _, c := range []struct{ text, want string }{
		{"ghp_" + strings.Repeat("aB3", 12), "github_token"},
		{"ghp_" + "abcdefghijklmnopqrstuvwxyz0123456789", "github_token"},
		{"AKIA" + "QWERTYUIOPASDFGH", "aws_access_key"},
		{"xoxb-" + "123456789012-1234567890123-" + mixed(24), "slack_token"},
		{"vk_" + random(1, 32, hex), "intutic_virtual_key"},
		{"aws configure set aws_secret_access_key " + mixed(40), "aws_secret_key"},
		{"AccountName=shop;AccountKey=" + mixed(86) + "==;", "azure_storage_key"},
		{"postgres://app:" + mixed(14) + "@db.shop.internal:5432/shop", "url_password"},
		{"redis://:" + mixed(9) + "!@10.2.3.4", "url_password"},
		{pem("RSA PRIVATE KEY", "\r\n"), "private_key_pem"},
		{pem("PRIVATE KEY", `\n`), "private_key_pem"},
		{pem("OPENSSH PRIVATE KEY", "\\n\" +\n\t\""), "private_key_pem"},
		{pem("PGP PRIVATE KEY BLOCK", "\n\n"), "private_key_pem"},
		{header + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC," + random(1, 32, digit) + "\n\n" + mixed(64), "private_key_pem"},
		{"npm_" + mixed(36) + " " + pem("PRIVATE KEY", "\n"), "npm_token"},

		{"AKIA" + "IOSFODNN7EXAMPLE", ""},
		{"AWS_SECRET_ACCESS_KEY=wJalrXUtnFEMI/K7MDENG/bPxRfiCY" + "EXAMPLEKEY", ""},
		{"?X-Amz-Credential=AKIA" + random(1, 16, upper) + "%2F2024", ""},
		{"ghp_" + strings.Repeat("x", 36), ""},
		{"ghp_" + strings.Repeat("0", 36), ""},
		{"sk-ant-" + "api03-YOUR_KEY_HERE_0123456789", ""},
		{"sk-ant-" + "api03-this-is-only-for-the-tests", ""},
		{"xoxb-" + "000000000000-000000000000-abc", ""},
		{"pk_live_" + mixed(24) + " sk_test_" + mixed(24), ""},
		{`AKIA[0-9A-Z]{16}|ghp_[A-Za-z0-9]{36}|sk-ant-[A-Za-z0-9_-]{32,}`, ""},
		{"vk_physical_device_features2_khr vk_GetPhysicalDeviceSurfaceCapabilities2KHR", ""},
		{"npm_config_registry_fetch_retry_mintimeout task-" + mixed(40), ""},
		{header, ""},
		{header + "\n...\n-----END RSA PRIVATE KEY-----\n" + mixed(64), ""},
		{header + "\n" + mixed(40) + "...", ""},
		{pem("CERTIFICATE", "\n") + pem("PUBLIC KEY", "\n"), ""},
		{"commit " + random(1, 40, hex) + " app@sha256:" + random(1, 64, hex) + " sha512-" + random(1, 86, base64), ""},
		{random(1, 1<<20, base64) + " " + random(1, 1<<20, urlSafe), ""},
		{"postgres://user:changeme@db.shop.internal/shop", ""},
		{"postgres://user:Password123@db.shop.internal/shop", ""},
		{"postgres://user:${DB_PASSWORD1}@db.shop.internal postgres://user:$Db_Pass1x@db.shop.internal", ""},
		{"postgres://u:" + mixed(16) + "@localhost postgres://u:" + mixed(16) + "@db.example.com postgres://u:" + mixed(16) + "@db:5432", ""},
		{"https://shop.internal:8443?mail=Ada99@shop.internal", ""},
	} {
		if m, _ := Find(c.text); m.Shape != c.want {
			t.Errorf("%.100q: got %q, want %q", c.text, m.Shape, c.want)
		}
	}
}

func TestShapesAreListedOnce(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	for _, s := range Shapes() {
		if seen[s.ID] || s.Name == "" {
			t.Errorf("%+v is repeated or has no name", s)
		}
		seen[s.ID] = true
	}
}

func FuzzFindAndRedact(f *testing.F) {
	f.Add(pem("PRIVATE KEY", `\n`))
	for _, c := range redactCases {
		f.Add(c.text)
	}
	key := "ghp_" + mixed(36)
	f.Fuzz(func(t *testing.T, text string) {
		if m, ok := Find(text); ok && (m.Start < 0 || m.Start >= m.End || m.End > len(text)) {
			t.Errorf("match out of range: %+v", m)
		}
		if got := Redact(text + " " + key); strings.Count(got, key) > strings.Count(text, key) {
			t.Errorf("a key survived: %q", got)
		}
		SecretName(text)
		File(text)
		Folder(text)
	})
}

func BenchmarkFindInSource(b *testing.B) {
	const source = "// Close ends the connection, see https://example.com/docs/connections.\n" +
		"func (c *Conn) Close(ctx context.Context) error {\n\tif err := c.transport.CloseIdleConnections(ctx); err != nil {\n" +
		"\t\treturn fmt.Errorf(\"closing %s: %w\", c.name, err)\n\t}\n\treturn nil\n}\n\n"
	text := strings.Repeat(source, 1<<20/len(source))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Find(text)
	}
}
