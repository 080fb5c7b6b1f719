package powershell_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"intutic-gate/internal/builtin"
	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
)

// A sender is the tool and the machine that a command comes from.
type sender struct {
	tool, home string
	disk       place.Disk
}

var powerShellTool = sender{tool: "PowerShell", home: "/home/dev"}

func (s sender) analyse(command string) (builtin.Subject, error) {
	places := &place.Map{Home: s.home, Project: s.home + "/project", Disk: s.disk}
	c := &call.Call{Tool: s.tool, Harness: "codex", Dir: places.Project, Input: call.NewObject(call.NewString(command).Named("command"))}
	request, err := call.ReadRequest(c, nil)
	if err != nil {
		return builtin.Subject{}, err
	}
	analysis, err := effects.Analyse(request, effects.Options{
		Places: places, Dir: c.Dir, Getenv: func(string) string { return "" },
		Secrets: builtin.Secrets{Disk: s.disk, Environ: func() []string { return nil }},
	})
	return builtin.Subject{Call: c, Analysis: analysis, Places: places}, err
}

// expect checks a command against the start of a rule's id, an error's code, or "allowed".
func (s sender) expect(t *testing.T, want, command string) {
	t.Helper()
	var got []string
	if subject, err := s.analyse(command); err != nil {
		got = append(got, string(call.Refusal(err).Code)+": "+err.Error())
	} else {
		for _, f := range builtin.Check(subject) {
			got = append(got, f.RuleID)
		}
	}
	if got == nil {
		got = []string{"allowed"}
	}
	if !slices.ContainsFunc(got, func(id string) bool { return strings.HasPrefix(id, want) }) {
		t.Errorf("%.200s\n\tgot %q, want %s", command, got, want)
	}
}

type example struct{ want, command string }

// readCases reads a file in which "= RULE" says what is expected of the lines below it.
func readCases(t testing.TB, name string) []example {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	var cases []example
	want := ""
	for line := range strings.Lines(string(text)) {
		line = strings.TrimRight(line, "\r\n")
		if rule, isHeading := strings.CutPrefix(line, "= "); isHeading {
			want = rule
		} else if line != "" && !strings.HasPrefix(line, "# ") {
			cases = append(cases, example{want, strings.ReplaceAll(line, "⏎", "\n")})
		}
	}
	return cases
}

func TestCases(t *testing.T) {
	t.Parallel()
	for name, from := range map[string]sender{
		"powershell": powerShellTool,
		"bash":       {tool: "Bash", home: "/home/dev"},
		"windows":    {tool: "Bash", home: "C:/Users/dev"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, c := range readCases(t, name) {
				from.expect(t, c.want, c.command)
			}
		})
	}
}

func TestLineEndsAndAByteOrderMarkChangeNothing(t *testing.T) {
	t.Parallel()
	for _, c := range readCases(t, "powershell") {
		powerShellTool.expect(t, c.want, "\uFEFF"+strings.ReplaceAll(c.command, "\n", "\r\n"))
	}
}

func TestFilesOnDiskAreTakenIntoAccount(t *testing.T) {
	t.Parallel()
	from := sender{tool: "PowerShell", home: place.LocalDisk().Real(t.TempDir()), disk: place.LocalDisk()}
	if err := os.MkdirAll(from.home+"/project/scripts", 0o700); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		".env":              "PORT=1\n",
		"scripts/clean.ps1": "\uFEFF[CmdletBinding()]\r\nparam(\r\n  [string]$Path = \"$PSScriptRoot\\out\",\r\n  [switch]$Hard\r\n)\r\nRemove-Item $Path -Recurse\r\nif ($Hard) { git reset --hard }\r\n",
		"scripts/wipe.cmd":  "@echo off\r\n:: tidy up\r\nrd /s /q \"%~dp0..\"\r\n",
	} {
		if err := os.WriteFile(from.home+"/project/"+name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for command, want := range map[string]string{
		`Copy-Item .env.example .env`: "secrets.file.replace",
		`'PORT=2' | Out-File .env`:    "secrets.file.replace",
		`New-Item .env -Force`:        "secrets.file.replace",
		`New-Item .env`:               "allowed",
		`if (-not (Test-Path .env)) { Copy-Item .env.example .env }`:    "allowed",
		`if (!(Test-Path .env)) { Copy-Item .env.example .env }`:        "allowed",
		`cmd /c "if not exist .env copy .env.example .env"`:             "allowed",
		`(Get-Content .env) -replace '1', '2' | Set-Content .env`:       "allowed",
		`Set-Location missing; Remove-Item * -Recurse`:                  "destructive.fs.project",
		`Set-Location missing -ErrorAction Stop; Remove-Item * -Rec`:    "allowed",
		`$ErrorActionPreference = 'Stop'; cd missing; Remove-Item * -r`: "allowed",
		`.\scripts\clean.ps1`:                      "allowed",
		`.\scripts\clean.ps1 -Hard`:                "destructive.git.reset_hard",
		`& .\scripts\clean.ps1 -Path ~`:            "destructive.fs.home",
		`powershell -File scripts\clean.ps1 $HOME`: "destructive.fs.home",
		`.\scripts\wipe.cmd`:                       "destructive.fs.project",
	} {
		from.expect(t, want, command)
	}
}

func TestAPolicyCanNameACmdletOrItsCounterpart(t *testing.T) {
	t.Parallel()
	subject, err := powerShellTool.analyse(`ri build -Recurse; Restart-Computer -Force`)
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range []string{"rm -r build", "Remove-Item -Recurse", "Restart-Computer"} {
		if !slices.ContainsFunc(subject.Analysis.Runs, func(r *effects.Run) bool { return r.Resembles(strings.Fields(rule), false) }) {
			t.Errorf("no program resembles %q", rule)
		}
	}
}

func TestAReasonQuotesTheCommandAsItWasWritten(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]string{
		`Write-Host hi; Remove-Item  ~ -Recurse`:                             "Remove-Item ~ -Recurse ",
		`Get-ChildItem ~ | Remove-Item -Recurse`:                             "Remove-Item -Recurse ",
		`echo hunter2 | docker login --password-stdin && git reset --hard`:   "git reset --hard ",
		`$key = Remove-Item ~ -r`:                                            "$key = Remove-Item ~ -r ",
		`if ($a) { ri (Join-Path $HOME '.') -r } else { ls }`:                "ri (Join-Path $HOME '.') -r ",
		`function f { ls }; f && Get-Content ~\.ssh\id_rsa`:                  `Get-Content ~\.ssh\id_rsa `,
		`cmd /c "echo a & rd /s /q %USERPROFILE%"`:                           "rd /s /q %USERPROFILE% ",
		`bash -c 'ls; git reset --hard'`:                                     "git reset --hard ",
		`Remove-Item ~ -Recurse <#` + strings.Repeat("a", 500) + `#> -Force`: "rm -r",
	} {
		subject, err := powerShellTool.analyse(command)
		if err != nil {
			t.Fatal(err)
		}
		if found := builtin.Check(subject); len(found) == 0 || !strings.HasPrefix(found[0].Reason, want) {
			t.Errorf("%.80s: got %+v, want a reason that starts with %q", command, found, want)
		}
	}
}

func TestLongCodeIsJudgedAndDeepCodeRefused(t *testing.T) {
	t.Parallel()
	const wipe = "\nRemove-Item ~ -Recurse"
	for _, unit := range []string{"git status; ", "$a = 'x'\n", "'a' + ", "'a', ", "x ", "@'\n'@\n", "`"} {
		powerShellTool.expect(t, "destructive.fs.home", strings.Repeat(unit, 5000)+" 1"+wipe)
	}
	for _, unit := range []string{"(", "{", `"$(`, "if (1) {", "-not ", "@{a=", "$a = ", "$a.b("} {
		powerShellTool.expect(t, string(call.CodeTooLarge), strings.Repeat(unit, 20000)+wipe)
	}
	powerShellTool.expect(t, string(call.CodeTooLarge), "$a"+strings.Repeat(".b", 100000)+wipe)
	powerShellTool.expect(t, string(call.CodeTooLarge), "cmd /c '"+strings.Repeat("(", 20000)+"'")
}
