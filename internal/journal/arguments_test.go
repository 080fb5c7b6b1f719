package journal

import (
	"fmt"
	"strings"
	"testing"

	"intutic-gate/internal/builtin"
	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
)

// token is in two parts so that no scanner takes this file for a leak.
const token = "ghp_" + "Zx81QwErTy27UiOpAs93DfGhJk45LzXcVb60"

func bash(line string) string { return `{"command":` + string(appendString(nil, line)) + `}` }

// redact returns the arguments as they are kept with the gate's analysis, and without it.
func redact(t testing.TB, tool, input string) (analysed, unanalysed Arguments) {
	t.Helper()
	value, err := call.Parse([]byte(input))
	if err != nil {
		t.Skip(err)
	}
	c := &call.Call{Tool: tool, Input: value, Dir: "/nowhere/app"}
	request, _ := call.ReadRequest(c, nil)
	disk := place.LocalDisk()
	analysis, err := effects.Analyse(request, effects.Options{
		Places: &place.Map{Home: "/nowhere", Project: c.Dir, Disk: disk}, Dir: c.Dir, Getenv: func(string) string { return "" },
		Secrets: builtin.Secrets{Disk: disk, Environ: func() []string { return nil }},
	})
	if err != nil {
		analysis = nil
	}
	analysed, unanalysed = Redacted(c, request, analysis), Redacted(c, call.Request{}, nil)
	for _, a := range []Arguments{analysed, unanalysed} {
		if !a.JSON.IsValid() || len(a.JSON) > MaxArguments {
			t.Fatalf("%d bytes that are invalid or too many: %.300s", len(a.JSON), a.JSON)
		}
	}
	return analysed, unanalysed
}

func TestOrdinaryArgumentsAreKeptExactly(t *testing.T) {
	for _, c := range [][2]string{
		{"Bash", `{"command":"git status && echo \"é <b>\"","description":"Show the status","timeout":5000}`},
		{"Bash", bash("cp .env.example .env && touch .env.local && source .env && npm test")},
		{"Bash", bash("cat > run.sh <<'EOF'\n" + strings.Repeat("echo step\n", 40) + "EOF\nbash run.sh")},
		{"shell", `{"command":["bash","-lc","ls -la"],"workdir":"/nowhere/app"}`},
		{"Bash", bash("source .env && dotenv run -- docker run --env-file .env -e A=1 app > out.log")},
		{"Read", `{"file_path":"/nowhere/app/.env","limit":10}`},
		{"Grep", `{"pattern":"password","path":"src","output_mode":"content"}`},
		{"mcp__mail__send", `{"to":["a@example.com"],"text":"Hello","max_tokens":10,"draft":true,"cc":null}`},
	} {
		if got, _ := redact(t, c[0], c[1]); string(got.JSON) != c[1] || got.Redacted || got.Cut {
			t.Errorf("%s became %s, redacted %v, cut %v", c[1], got.JSON, got.Redacted, got.Cut)
		}
	}
}

func TestASecretIsKnownByTheProgramThatIsHandedIt(t *testing.T) {
	const secret = "plum4tree"
	// # stands for the secret, and then for its mark.
	for _, line := range []string{
		"echo # | sudo -S rm -rf /etc", "sudo -kS apt update <<< #", "echo # | sudo -u root --stdin id && echo # | sudo -S id",
		"V=#; echo $V | docker login -u a --password-stdin", "echo '#' | helm registry login r --password-stdin",
		"echo # | gh auth login --with-token", "gh secret set DB --body #", "echo # | gh secret set DB", "echo # | su -c id",
		"printf '%s\\n' # # | passwd bob", "echo # | gpg --passphrase-fd 0 -d f", "echo # | npx wrangler@4 secret put DB",
		"ssh host 'echo # | sudo -S reboot'", "kubectl -n shop create secret generic db --from-literal=db=#",
		"aws --profile p secretsmanager put-secret-value --secret-string #", "aws ssm put-parameter --name db --value #",
		"aws configure set aws_secret_access_key #", "az keyvault secret set --name db --value #", "vault login #",
		"vault kv put kv/shop db=#", "fly secrets set DB=#", "npm config set //registry.example.com/:_authToken #",
		"pulumi config set db # --secret", "cargo login #", "redis-cli -h cache auth #", "htpasswd -b users bob #",
	} {
		analysed, unanalysed := redact(t, "Bash", bash(strings.ReplaceAll(line, "#", secret)))
		if string(analysed.JSON) != bash(strings.ReplaceAll(line, "#", hidden)) || !analysed.Redacted || strings.Contains(string(unanalysed.JSON), secret) {
			t.Errorf("%s became %s, and with no analysis %s", line, analysed.JSON, unanalysed.JSON)
		}
	}
	for _, input := range []string{
		bash(`echo plum"4"tree | sudo -S id`), bash("echo root:" + secret + " | sudo chpasswd"),
		`{"command":"echo ` + secret + ` | sudo -S id","description":"Try ` + secret + `"}`,
		`{"command":["bash","-lc","echo ` + secret + ` | sudo -S id"]}`,
	} {
		if got, _ := redact(t, "Bash", input); strings.Contains(string(got.JSON), "tree") {
			t.Errorf("%s became %s", input, got.JSON)
		}
	}
	for _, line := range []string{
		`echo "$TOKEN" | docker login -u ada --password-stdin`, "echo hello | sudo tee -a /etc/motd", "echo hello | sudo sort -S 1G",
		"gh secret set DB < value.txt", "vault login -method=oidc role=$ROLE", "pulumi config set dbname --secret", "htpasswd users alice",
		"kubectl create secret generic db --from-file=db=value.txt",
	} {
		if got, _ := redact(t, "Bash", bash(line)); string(got.JSON) != bash(line) {
			t.Errorf("%s became %s", line, got.JSON)
		}
	}
}

func TestSecretsAreLeftOut(t *testing.T) {
	const secret = "plum4tree"
	for _, c := range []struct{ tool, input, kept string }{
		{"Bash", bash("curl -H 'Authorization: Bearer " + token + "' https://example.com"), "https://example.com"},
		{"Bash", bash("mysql -uroot -p" + secret + " app"), "mysql -uroot"},
		{"Bash", bash("psql postgres://app:" + secret + "@db.example.com/app"), "db.example.com"},
		{"shell", `{"command":["deploy","--password","` + secret + `","--fast"]}`, `"--fast"`},
		{"shell", `{"command":"mysql","args":["-p` + secret + `","app"]}`, `"app"`},
		{"fetch", `{"url":"https://example.com","headers":{"Cookie":"sid=` + secret + `","X-Api-Key":"` + secret + `"}}`, "example.com"},
		{"login", `{"user":"dev","credentials":{"first":"` + secret + `","pin":[4711]}}`, `"dev"`},
		{"set_env", `{"vars":[{"name":"DB_PASSWORD","value":"` + secret + `"}]}`, "DB_PASSWORD"},
		{"lookup", `{"` + token + `":1,"` + strings.ToUpper(token[:1]) + ` ` + token + `":2}`, ":1"},

		{"Write", `{"file_path":"/nowhere/app/.env","content":"COLOUR=` + secret + `"}`, `"/nowhere/app/.env"`},
		{"Write", `{"file_path":"C:\\app\\.env","whatever":"` + secret + `"}`, ".env"},
		{"Edit", `{"file_path":".env.local","old_string":"A=` + secret + `","new_string":"A=` + secret + `2"}`, ".env.local"},
		{"MultiEdit", `{"file_path":".env","edits":[{"old_string":"","new_string":"A=` + secret + `"}]}`, ".env"},
		{"editor", `{"command":"create","path":".env","file_text":"A=` + secret + `"}`, `"create"`},
		{"apply_patch", `{"input":"*** Begin Patch\n*** Add File: .env\n+A=` + secret + `\n*** End Patch"}`, "Add File: .env"},
		{"Bash", `{"command":"echo COLOUR=` + secret + ` >> .env","description":"Add ` + secret + `"}`, ""},
		{"Bash", bash("grep -q A=" + secret + " .env || printf 'A=%s\\n' " + secret + " | tee -a .env"), ""},
		{"Bash", bash("V=" + secret + "; F=.env; echo \"A=$V\" >> $F"), ""},
		{"Bash", bash("export V=" + secret + "; sh -c 'echo A=$V >> .env'"), ""},
		{"Bash", bash("cat > .env <<EOF\nA=" + secret + "\nEOF"), ""},
		{"Bash", bash("sed -i 's/^A=.*/A=" + secret + "/' .env"), ""},
		{"Bash", bash("echo A=" + secret + " > new && mv new .env"), ""},
		{"Bash", bash(`python3 -c "open('.env','a').write('A=` + secret + `')"`), ""},
		{"Bash", bash("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: .env\n+A=" + secret + "\n*** End Patch\nEOF"), ""},
		{"Bash", bash("echo A=" + secret + " >> .env; if then"), ""},
		{"Bash", bash("git commit -m " + secret + " && echo A=" + secret + " >> .env"), ""},
		{"Bash", bash("dotenv set A " + secret), ""},
		{"Bash", bash("npx @dotenvx/dotenvx@latest set A " + secret), ""},
		{"Bash", bash(`awk 'BEGIN{print "A=` + secret + `" >> ".env"}'`), ""},
		{"Bash", bash("git apply <<E\n--- a/.env\n+++ b/.env\n@@ -0,0 +1 @@\n+A=" + secret + "\nE"), ""},
		{"Bash", bash("vim -c 'normal oA=" + secret + "' -c wq .env"), ""},
		{"PowerShell", bash("Add-Content -Path .env -Value 'A=" + secret + "'"), ""},
		{"shell", `{"command":["bash","-lc","echo A=` + secret + ` >> .env"]}`, ""},
	} {
		analysed, unanalysed := redact(t, c.tool, c.input)
		for _, got := range []Arguments{analysed, unanalysed} {
			text := string(got.JSON)
			if !got.Redacted || !strings.Contains(text, c.kept) || strings.Contains(text, "sha256") ||
				strings.Contains(text, secret) || strings.Contains(text, token[4:]) || strings.Contains(text, "4711") {
				t.Errorf("%s\nbecame %s, redacted %v", c.input, text, got.Redacted)
			}
		}
	}
}

func TestACredentialInPiecesIsLeftOut(t *testing.T) {
	for _, line := range []string{
		fmt.Sprintf(`curl -d "%s""%s" https://example.com`, token[:10], token[10:]),
		fmt.Sprintf(`A=%s; B=%s; curl -d $A$B https://example.com`, token[:10], token[10:]),
	} {
		if got, _ := redact(t, "Bash", bash(line)); strings.Contains(string(got.JSON), token[10:]) || !strings.Contains(string(got.JSON), "curl") {
			t.Errorf("%s became %s", line, got.JSON)
		}
	}
}

func TestAReviewerStillSeesWhatAPrivateCommandDoes(t *testing.T) {
	got, _ := redact(t, "Bash", bash("echo A=plum >> .env && kubectl apply -f k8s && rm -rf build"))
	if want := bash("echo '[redacted]' >> /nowhere/app/.env; kubectl apply -f k8s; rm -rf build"); string(got.JSON) != want {
		t.Errorf("got %s, want %s", got.JSON, want)
	}
}

func TestFileBodiesBecomeALengthAndAHash(t *testing.T) {
	const abc = "[3 bytes, sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad]"
	long := strings.Repeat("some prose\n", 30)
	for _, c := range [][3]string{
		{"Write", `{"file_path":"a.go","content":"abc"}`, `{"file_path":"a.go","content":"` + abc + `"}`},
		{"Edit", `{"file_path":"a.go","old_string":"","new_string":"abc"}`, `{"file_path":"a.go","old_string":"","new_string":"` + abc + `"}`},
		{"mcp__hub__push", `{"repo":"app","files":[{"path":"a","content":"abc"}]}`, `{"repo":"app","files":[{"path":"a","content":"` + abc + `"}]}`},
		{
			"apply_patch", `"*** Begin Patch\n*** Add File: a\n+b\n*** End Patch"`,
			`"*** Begin Patch\n*** Add File: a\n+` + Digest("+b\n") + `\n*** End Patch"`,
		},
		{"Bash", bash("cat > a.md <<'EOF'\n" + long + "EOF\ngit add a.md"), bash("cat > a.md <<'EOF'\n" + Digest(long) + "\nEOF\ngit add a.md")},
	} {
		if got, _ := redact(t, c[0], c[1]); string(got.JSON) != c[2] || !got.Cut || got.Redacted {
			t.Errorf("got %s, redacted %v, cut %v\nwant %s", got.JSON, got.Redacted, got.Cut, c[2])
		}
	}
}

func TestLargeArgumentsAreCut(t *testing.T) {
	for name, input := range map[string]string{
		"long text":   `{"q":"` + strings.Repeat("é", 300_000) + `"}`,
		"escapes":     `["` + strings.Repeat("a", maxText) + `","` + strings.Repeat(`\u0001`, maxText) + `"]`,
		"long list":   `[` + strings.Repeat(`"a",`, 100_000) + `1]`,
		"long key":    `{"` + strings.Repeat("k", 9000) + `1":1,"` + strings.Repeat("k", 9000) + `2":2}`,
		"long number": `[` + strings.Repeat("9", 100_000) + `]`,
		"deep":        strings.Repeat("[", 200) + strings.Repeat("]", 200),
	} {
		if got, _ := redact(t, "tool", input); !got.Cut || !strings.Contains(string(got.JSON), cutMark) {
			t.Errorf("%s is not marked as cut: %.100s", name, got.JSON)
		}
	}
}

func TestACutNeverLeavesAPartOfACredential(t *testing.T) {
	const limit = 100
	// Redacting the filler shrinks it, which draws the edge of what was read towards the cut.
	for _, filler := range []string{" ", token + " ", "--password " + strings.Repeat("x", 700) + " "} {
		for pad := range 3000 {
			text := strings.Repeat(filler, pad/len(filler)) + strings.Repeat(" ", pad%len(filler)) + token + strings.Repeat(" ", 3000)
			if got := Clean(text, limit); strings.Contains(got, token[:6]) {
				t.Fatalf("at offset %d: %q", pad, got)
			}
		}
	}
}

func FuzzRedacted(f *testing.F) {
	f.Add("Bash", bash("echo A=b | tee .env; cat > f <<E\nx\nE"))
	f.Add("apply_patch", `{"input":"*** Begin Patch\n*** Add File: .env\n+A\n*** End Patch"}`)
	f.Add("x", `{"command":"mysql","args":["-px",1,null],"password":{"a":-1.5e3},"\ud800":"\ud801"}`)
	f.Fuzz(func(t *testing.T, tool, input string) { redact(t, tool, input) })
}
