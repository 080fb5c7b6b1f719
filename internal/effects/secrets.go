package effects

import (
	"cmp"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
)

// secretTools keep or print credentials. The clouds' and forges' own CLIs are in their families.
var secretTools = [...]tool{
	{names: "env|printenv|set|export|declare|typeset", does: environment},
	{
		names: "vault|bao", style: argv.SingleDash, flags: "-field= -format= -mount= -address= -namespace=",
		token: "kv get,read,print token,token create",
		harms: []harm{{"kv destroy,kv metadata delete,secrets|auth disable,namespace delete", CloudDelete}},
	},
	{names: "op", flags: "-o|--out-file= -i|--in-file=", output: "-o", token: "read,item get --reveal|--otp,document get,inject !-o|--out-file", harms: []harm{{"vault delete|rm", CloudDelete}}},
	{names: "pass|gopass", token: "show !-c|--clip,*/* $ !-c|--clip"},
	{names: "bw|lpass|rbw", token: "get|show|export,list items"},
	{names: "security", token: "find-generic-password|find-internet-password -w|-g,dump-keychain -d"},
	{names: "secret-tool|keyring", token: "lookup|get|search"},
	{names: "doppler", token: "secrets $ !--only-names,secrets get|download,configure get token", harms: []harm{{"projects|configs|environments delete", CloudDelete}}},
	{names: "infisical", token: "export,secrets $,secrets get"},
	{names: "sops", flags: "--output= -i|--in-place -d|--decrypt", token: "-d !-i|--output,decrypt !-i|--output"},
	{names: "age|rage", flags: "-i|--identity= -o|--output= -d|--decrypt", token: "-d *.env*|*secret*|*credential*", output: "-o"},
	{names: "ansible-vault", token: "view"},
	{names: "dotenvx", token: "get|keypair,decrypt --stdout"},
	{names: "docker-credential-*|git-credential-*", token: "get"},
	{names: "huggingface-cli|hf", token: "auth token", harms: []harm{{"repo|repos delete", CloudForge}}},
	{names: "gpg|gpg2", flags: "-o|--output= -r|--recipient= -u=", token: "--export-secret-keys|--export-secret-key|--export-secret-subkeys !-o", output: "-o", does: gpg},
	{names: "openssl", style: argv.SingleDash, flags: "-in= -out= -key= -inkey= -passin= -connect=", output: "-out", does: openssl},
	{names: "ssh-keygen", flags: "-f= -t= -b= -C= -N= -R= -F= -m= -E=", dry: "-l|-y|-R|-F|-e|-p|-c", does: func(r *Run) { r.writes(r.Args.Value("-f"), Create) }},
}

func environment(r *Run) {
	a := r.Args
	switch {
	case r.Wraps:
	case r.PrintsKnown:
		if r.a.flowOf(strings.Join(a.Operands, " ")).secret != nil {
			r.a.loadedSecrets = true
		}
	case r.Name() != "env" && len(a.Operands) > 0:
		for _, name := range a.Operands {
			r.printsVariable(name)
		}
	case !a.Has("-i|-f|-F"):
		r.printsVariable("")
	}
}

// printsVariable notes that a variable reaches the output; "" is all of them.
func (r *Run) printsVariable(name string) {
	secrets := r.a.opts.Secrets
	switch {
	case name != "" && secrets.Variable(name):
		r.out.add(flow{secret: &secret{name: "$" + name, token: true}})
	case name == "":
		r.out.environment = true
		if r.a.loadedSecrets || r.Remote == nil && secrets.InEnvironment() {
			r.out.add(flow{secret: &secret{name: "the environment, which holds credentials"}})
		}
	}
}

// filterEnvironment decides what a search of the environment shows by what it looks for.
func (r *Run) filterEnvironment(pattern string) {
	if !r.input().environment || r.Args.Has("-v|-o") {
		return
	}
	r.out = flow{}
	words := strings.FieldsFunc(strings.ToUpper(pattern), func(c rune) bool { return (c < 'A' || c > 'Z') && c != '_' })
	seeksSecret := len(words) == 0 && r.input().secret != nil || slices.ContainsFunc(words, func(word string) bool {
		return r.a.opts.Secrets.Variable(word) || argv.OneOf("KEY|_KEY|API|PASS|CRED*|AUTH|AWS|AWS_|OPENAI|ANTHROPIC|STRIPE", word)
	})
	if seeksSecret {
		r.out.secret = &secret{name: "the credentials in the environment"}
	}
}

func gpg(r *Run) {
	r.a.verified = r.a.verified || r.Args.Has("--verify")
}

func openssl(r *Run) {
	if r.Args.Fits("base64|enc|rsa|pkey|ec|pkcs8|pkcs12 !-pubout|-pubin !-noout,rsa|pkey|ec -text !-pubin") {
		r.out.add(r.read(cmp.Or(r.Args.Value("-in"), "-"), false))
	}
	r.out.download = r.out.download || r.Args.Fits("s_client")
}
