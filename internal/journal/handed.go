package journal

import (
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/shell"
)

// A recipient is a command that is handed a secret of any shape. Its stdin is
// secret, and so are the places that the other fields name.
type recipient struct {
	// programs are wildcards, and when holds the patterns of [argv.Args.MatchAny]; "" is always.
	programs, when string
	// flags take the secret as their value.
	flags string
	// last is set if the last operand is the secret, provided that more than names of them follow the pattern.
	last  bool
	names int
	// pairs is set if it takes NAME=SECRET.
	pairs bool
}

var recipients = [...]recipient{
	{programs: "sudo", when: "-S|--stdin"},
	{programs: "su", when: "-c|--command"},
	{programs: "passwd|chpasswd|smbpasswd|kinit|cryptsetup|ssh-add"},
	{programs: "htpasswd", when: "-b", last: true, names: 1},
	{programs: "htpasswd", when: "-i"},
	{programs: "gpg|gpg2", when: "--passphrase-fd"},
	{programs: "docker|podman|nerdctl|buildah|skopeo|helm|oras|crane|gh|glab", when: "... login"},
	{programs: "docker|podman", when: "secret create"},
	{programs: "gh|glab", when: "secret|variable set", flags: "-b|--body|--value"},
	{programs: "kubectl|oc", when: "create secret", flags: "--from-literal", pairs: true},
	{programs: "aws", when: "secretsmanager", flags: "--secret-string|--secret-binary"},
	{programs: "aws", when: "ssm put-parameter", flags: "--value"},
	{programs: "aws", when: "configure set *secret_access_key|*session_token", last: true},
	{programs: "az", when: "keyvault secret set", flags: "--value"},
	{programs: "gcloud", when: "secrets create|versions"},
	{programs: "vault|bao", when: "login !*=*,operator unseal", last: true},
	{programs: "vault|bao", when: "kv put|patch,write,login", pairs: true},
	{programs: "fly|flyctl|supabase|doppler|infisical", when: "secrets set|import", pairs: true},
	{programs: "wrangler|vercel", when: "... secret|env put|add|update"},
	{programs: "pulumi", when: "config set --secret", last: true, names: 1},
	{programs: "npm|pnpm|yarn", when: "... set *_auth*|*_password|*AuthToken", last: true},
	{programs: "cargo", when: "login", last: true},
	{programs: "redis-cli|valkey-cli", when: "... auth|AUTH", last: true},
}

// handedTo returns the secrets among a program's words and its stdin, and whether it takes any.
func handedTo(words []string, stdin string) (values []string, takes bool) {
	if len(words) == 0 {
		return nil, false
	}
	program, _, _ := strings.Cut(shell.ProgramName(words[0]), "@") // as npx takes a version
	for _, r := range recipients {
		if !argv.OneOf(r.programs, program) {
			continue
		}
		args := argv.Spec{Flags: r.flags + "="}.Parse(words[1:])
		rest, fits := args.MatchAny(r.when)
		if !fits && r.when != "" {
			continue
		}
		given := args.Values(r.flags)
		if r.last && len(rest.Operands) > r.names {
			given = append(given, rest.Operands[len(rest.Operands)-1])
		}
		if r.pairs {
			given = slices.Concat(given, rest.Operands)
			for i := range given {
				_, given[i], _ = strings.Cut(given[i], "=")
			}
		}
		return append(given, strings.Split(stdin, "\n")...), true
	}
	return nil, false
}

// handedSecrets returns the secrets that stand in a call's text. tangled is set if
// one cannot be cut out of it: it is quoted in pieces, or there are too many.
func handedSecrets(request call.Request, analysis *effects.Analysis) (found []string, tangled bool) {
	// A shorter one cannot be told from the command's other words.
	const shortest, most = 4, 32
	tried := 0
	for i, run := range analysis.Runs {
		words := run.Program.Args
		// The flags of the command that a wrapper starts are not the wrapper's.
		if next := i + 1; run.Wraps && run.Code == nil && next < len(analysis.Runs) {
			words = words[:min(len(words), max(1, len(words)-len(analysis.Runs[next].Program.Args)))]
		}
		values, _ := handedTo(words, run.Stdin)
		for _, value := range values {
			if value = strings.TrimSpace(value); len(value) < shortest || slices.Contains(found, value) {
				continue
			}
			if tried++; tried > most {
				return found, true
			}
			for _, command := range request.Commands {
				if strings.Contains(command.Line, value) {
					found = append(found, value)
				} else if strings.Contains(unquoted(command.Line), unquoted(value)) {
					found, tangled = append(found, value), true
				}
			}
		}
	}
	slices.SortFunc(found, func(a, b string) int { return len(b) - len(a) }) // one may hold another
	return found, tangled
}

func unquoted(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '"' || r == '\'' || r == '\\' {
			return -1
		}
		return r
	}, text)
}

// mayHandOverSecret stands in for handedSecrets where a command was not analysed.
func mayHandOverSecret(command call.Command) bool {
	const reach = 16 // words after a program's name
	// What lies further on is not kept.
	start := command.Line[:min(len(command.Line), 2*maxText)]
	words := strings.FieldsFunc(start, func(r rune) bool { return r != '=' && endsPath(r) })
	for i := range words {
		if _, takes := handedTo(words[i:min(i+reach, len(words))], ""); takes {
			return true
		}
	}
	return false
}

// HideHanded takes the secrets that a call's programs are handed out of reasons that may quote them.
func HideHanded(findings []call.Finding, request call.Request, analysis *effects.Analysis) {
	if len(findings) == 0 || analysis == nil {
		return
	}
	var r redactor
	r.handed, _ = handedSecrets(request, analysis)
	for i := range findings {
		findings[i].Reason = r.withoutHanded(findings[i].Reason)
	}
}

func (r *redactor) withoutHanded(text string) string {
	for _, secret := range r.handed {
		if strings.Contains(text, secret) {
			text, r.redacted = strings.ReplaceAll(text, secret, hidden), true
		}
	}
	return text
}
