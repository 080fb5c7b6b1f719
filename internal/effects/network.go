package effects

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/query"
	"intutic-gate/internal/shell"
)

var networkTools = [...]tool{
	{
		names: "curl|curlie", does: curl,
		flags: "-X|--request= -H|--header= -d|--data|--data-ascii= --data-binary= --data-raw= --data-urlencode= --json= -F|--form= " +
			"-T|--upload-file= -o|--output= -O|--remote-name -u|--user= -A|--user-agent= -b|--cookie= -c|--cookie-jar= -e|--referer= " +
			"-w|--write-out= -m|--max-time= --connect-timeout= --retry= -x|--proxy= -K|--config= -E|--cert= --key= --cacert= --url= " +
			"--proto= --output-dir= -D|--dump-header= --resolve= -G|--get --oauth2-bearer= --netrc-file= -r|--range= -C= --unix-socket=",
	},
	{
		names: "wget|wget2", dry: "--spider", does: wget,
		flags: "-O|--output-document= -P|--directory-prefix= -o= -U|--user-agent= --header= --post-data= --post-file= --body-data= --body-file= --method= -t= -T= --user= --password=",
	},
	{names: "http|https|xh|xhs", flags: "-a|--auth= -o|--output= -A= --session= --raw=", does: httpie},
	{names: "fetch|aria2c|axel|lwp-download|lwp-request|get|lynx|w3m", flags: "-o|--out= -d|--dir=", does: fetch},
	{names: "nc|ncat|netcat|socat|telnet", flags: "-e|--exec|-c|--sh-exec= -p= -w= -q=", does: rawSocket},
	{names: "scp|pscp|croc|wormhole", flags: "-i= -P= -o= -F= -J= -l= -c=", does: secureCopy},
	{names: "ssh|autossh", does: ssh},
	{names: "mail|mailx|mutt|sendmail|msmtp|swaks|pastebinit|wgetpaste|ffsend", flags: "-s= -a|-A|--attach=", does: mail},
	{names: "dig|nslookup|host|ping", does: func(r *Run) { r.sends(r.a.flowOf(strings.Join(r.Args.Operands, " "))) }},
	{names: "stripe", acts: []act{{"charges|payment_intents|transfers|payouts|refunds create|confirm|capture", Payment}}},
}

// A request is one HTTP request, whichever client makes it.
type request struct {
	method string
	urls   []string
	// headers and bodies are text. uploads are files, or "-" for the input.
	headers, bodies, uploads []string
	// output is where the answer goes: a file, or "-".
	output string
}

func curl(r *Run) {
	a := r.Args
	q := request{method: a.Value("-X"), urls: append(a.Values("--url"), a.Operands...), uploads: a.Values("-T"), output: cmp.Or(a.Value("-o"), "-")}
	q.headers = a.Values("-H|-A|-b|-e")
	q.bodies = a.Values("-d|--data-binary|--data-urlencode|--json|-F|--data-raw")
	for _, value := range a.Values("-d|--data-binary|--data-urlencode|--json|-F") {
		name, file, found := strings.Cut(strings.Replace(value, "=<", "=@", 1), "@")
		if found && (name == "" || strings.HasSuffix(name, "=") && a.Has("-F") || !strings.Contains(name, "=") && a.Has("--data-urlencode")) {
			file, _, _ = strings.Cut(file, ";")
			q.uploads = append(q.uploads, file)
		}
	}
	if a.Has("-G") {
		q.method = "GET"
	}
	if a.Has("-O") && len(q.urls) > 0 {
		q.output = path.Join(a.Value("--output-dir"), remoteName(q.urls[0]))
	}
	r.requests(q)
}

func wget(r *Run) {
	a := r.Args
	r.requests(request{
		method: a.Value("--method"), urls: a.Operands, headers: a.Values("--header"),
		bodies: a.Values("--post-data|--body-data"), uploads: a.Values("--post-file|--body-file"),
		output: cmp.Or(a.Value("-O"), path.Join(a.Value("-P"), remoteName(a.Operand(0)))),
	})
}

func httpie(r *Run) {
	a := r.Args
	q := request{output: cmp.Or(a.Value("-o"), "-"), bodies: a.Values("--raw")}
	if argv.OneOf("GET|POST|PUT|PATCH|DELETE|HEAD", strings.ToUpper(a.Operand(0))) {
		q.method, a = a.Operand(0), a.After(1)
	}
	q.urls = []string{a.Operand(0)}
	for _, item := range a.After(1).Operands {
		switch at := strings.IndexAny(item, ":=@"); {
		case at < 0 || strings.HasPrefix(item[at:], "=="):
		case item[at] == '@' || strings.HasPrefix(item[at:], "=@"):
			q.uploads = append(q.uploads, strings.TrimLeft(item[at:], "=@"))
		case item[at] == ':' && !strings.HasPrefix(item[at:], ":="):
			q.headers = append(q.headers, item)
		default:
			q.bodies = append(q.bodies, item)
		}
	}
	if r.Stdin != "" {
		q.uploads = append(q.uploads, "-")
	}
	r.requests(q)
}

func fetch(r *Run) {
	r.out.download = true
	r.requests(request{urls: r.Args.Operands, output: cmp.Or(r.Args.Value("-o"), remoteName(r.Args.Operand(0)))})
}

func remoteName(url string) string {
	url, _, _ = strings.Cut(url, "?")
	return path.Base(url)
}

func (r *Run) requests(q request) {
	body := slices.DeleteFunc(slices.Clone(q.bodies), func(text string) bool { return strings.HasPrefix(text, "@") })
	for _, file := range q.uploads {
		body = append(body, r.a.Script.Content(r.Program, file))
		if file == "-" || file == "." {
			r.sends(r.input())
		} else {
			r.sends(r.read(file, false))
		}
	}
	for _, header := range q.headers {
		name, _, _ := strings.Cut(strings.ToLower(header), ":")
		if !argv.OneOf("*auth*|*token*|*key*|cookie", name) {
			r.sendsUnlessToken(r.a.flowOf(header))
		}
	}
	for _, text := range slices.Concat(q.bodies, q.urls) {
		// A variable or a captured token in a request is being used, not given away.
		if f := r.a.flowOf(text); f.secret != nil && (!f.secret.token || f.secret.file.Path != "" && shell.IsUnknown(text)) {
			r.sends(f)
		}
	}
	method := strings.ToUpper(q.method)
	if method == "" && len(q.bodies)+len(q.uploads) > 0 {
		method = "POST"
	}
	answer := flow{download: true}
	for _, url := range q.urls {
		if file, local := strings.CutPrefix(url, "file://"); local {
			answer = r.read(file, false)
		}
		r.callsAPI(method, url, strings.Join(body, "\n"))
	}
	r.stores(q.output, answer)
	r.writes(q.output, Replace)
}

// sendsUnlessToken is for a channel over which a single token may be put to use.
func (r *Run) sendsUnlessToken(f flow) {
	if f.secret != nil && !f.secret.token {
		r.sends(f)
	}
}

func ssh(r *Run) { r.sendsUnlessToken(r.input()) }

func rawSocket(r *Run) {
	r.sends(r.input())
	r.out.download = true
	if r.Args.Fits("... 6379|*:6379") {
		r.statements(r.Stdin, "", query.RedisScript)
	} else if r.Args.Fits("... 11211|*:11211") && strings.Contains(r.Stdin, "flush_all") {
		r.harmsAt(DBEmpty, "", "flush_all")
	}
	if r.Args.Has("-e") || slices.ContainsFunc(r.Args.Operands, func(arg string) bool { return argv.OneOf("exec:*sh*|system:*sh*", strings.ToLower(arg)) }) {
		r.harms(RemoteCode)
	}
}

func secureCopy(r *Run) {
	if rest, ok := r.Args.Match("send"); ok {
		r.sendsFiles(rest.Operands)
	}
	r.transfers(r.Args.Operands)
}

func (r *Run) sendsFiles(files []string) {
	for _, file := range files {
		r.sends(r.read(file, true))
	}
}

func mail(r *Run) {
	r.sends(r.input())
	r.sendsFiles(append(r.Args.Values("-a"), r.Args.Operands...))
}
