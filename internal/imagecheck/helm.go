package imagecheck

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/shell"
)

const helmFlags = "-n|--namespace= -f|--values= --set= --set-string= --set-json= --set-file= --set-literal= --version= --repo= " +
	"--timeout= --post-renderer= --post-renderer-args= --description= --name-template= -o|--output= --output-dir= --username= --password= " +
	"--history-max= -l|--labels= --kube-version= -a|--api-versions= -s|--show-only= --ca-file= --cert-file= --key-file= --keyring= " +
	"--kubeconfig= --kube-context= --kube-apiserver= --kube-token= --kube-as-user= --kube-as-group= --kube-ca-file= --kube-tls-server-name= " +
	"--burst-limit= --qps= --color|--colour= --content-cache= --registry-config= --repository-cache= --repository-config= " +
	"--dry-run=? -g|--generate-name -i|--install"

const (
	defaultRelease = "release-name"
	skipTests      = "--skip-tests"
	asInstall      = "--is-upgrade=false"
	asUpgrade      = "--is-upgrade=true"
)

func helmArgs(run *effects.Run) argv.Args {
	args := argv.Spec{Flags: helmFlags}.Parse(run.Program.Args[1:])
	if args.Fits("upgrade --server-side") {
		// It takes a value here, and none in install.
		args = argv.Spec{Flags: helmFlags + " --server-side="}.Parse(run.Program.Args[1:])
	}
	return pastVariables(args)
}

func helm(args argv.Args) Deploy {
	// The helm-secrets plugin runs the rest as Helm's own command.
	rest, ok := args.MatchAny("install|upgrade,secrets install|upgrade")
	if !ok || isIdle(args) {
		return Deploy{}
	}
	return Deploy{read: func(r *reader) {
		// A chart may tell an install from an upgrade, and "upgrade --install" can be either.
		modes := []string{asInstall}
		if args.Fits("upgrade,secrets upgrade") {
			if modes = append(modes, asUpgrade); !args.Has("--install") {
				modes = modes[1:]
			}
		}
		// Only "helm test" starts a chart's tests.
		r.release(rest, modes, skipTests)
	}}
}

func (r *reader) helmOutput(args argv.Args) {
	if rest, ok := args.Match("template"); ok && !args.Has("--output-dir") {
		r.release(rest, []string{asInstall})
	} else {
		r.computedOutput(r.run)
	}
}

// release reads "[NAME] CHART" with its flags.
func (r *reader) release(args argv.Args, modes []string, extra ...string) {
	name, chart := args.Operand(0), args.Operand(1)
	if chart == "" {
		name, chart = defaultRelease, name
	}
	r.noneComputed(args.After(2).Operands)
	if args.Has("--post-renderer") {
		r.fail(Location{}, "a post-renderer can change any image, and the gate does not run one; render to a file first, and apply that")
		return
	}
	if source, remote := r.remoteChart(chart, args); remote {
		r.remote("chart", source, Location{})
		r.imageOverrides(args)
		return
	}
	for _, dir := range r.paths(chart) {
		r.chart(dir, name, args, modes, extra)
	}
}

// remoteChart returns CHART@VERSION for a chart that Helm would download.
func (r *reader) remoteChart(chart string, args argv.Args) (string, bool) {
	local := strings.HasPrefix(chart, ".") || path.IsAbs(chart) || strings.Count(chart, "/") != 1 || shell.HasUnknown(chart+r.run.Dir) ||
		strings.HasSuffix(chart, "/") || strings.Contains(chart, "*") || r.run.Remote == nil && r.Disk.Exists(r.run.Path(chart))
	switch repository := args.Value("--repo"); {
	case repository != "":
		chart = strings.TrimSuffix(repository, "/") + "/" + chart
	case local && !isURL(chart):
		return "", false
	}
	if version := args.Value("--version"); version != "" {
		chart += "@" + version
	}
	return chart, true
}

func (r *reader) chart(dir, name string, args argv.Args, modes, extra []string) {
	before := len(r.problems)
	host, _ := r.onHost(dir)
	var apis []string
	if !r.Disk.IsDir(dir) {
		r.read(dir) // a packaged chart, or the reason that there is none
	} else if r.unchanged(dir + "/{Chart.yaml,values.yaml,{templates,charts,crds,files}/**}") {
		apis = r.chartFiles(dir)
	}
	// A schema may refer to others by URL, which Helm would fetch.
	job := rendering{programs: []string{"helm template", "helm3 template"}, recent: "--skip-schema-validation", unstable: true}
	flags := slices.Concat(extra, r.helmFlags(args, &job))
	if len(r.problems) > before {
		return
	}
	for _, mode := range modes {
		job.args = slices.Concat([]string{job.recent, mode}, flags, []string{"--", r.withStandIns(name), host})
		text, err := r.render(job)
		if err != nil {
			r.fail(r.in(dir), "%v", err)
			return
		}
		r.renderedChart(dir, text)
	}
	// The cluster may have the APIs that the chart asks about. "helm template" itself sees none.
	if len(apis) > 0 && slices.Contains(extra, skipTests) {
		job.args = slices.Insert(job.args, 1, "--api-versions="+strings.Join(apis, ","))
		text, err := r.render(job)
		if errors.Is(err, errOutOfTime) {
			r.fail(r.in(dir), "%v", err)
		}
		r.renderedChart(dir, text) // a chart may refuse a cluster that has them all
	}
}

// chartFiles reads what an approval rests on, and what could keep Helm busy for
// ever. It returns the APIs that the templates ask about.
func (r *reader) chartFiles(dir string) (apis []string) {
	r.read(dir + "/Chart.yaml")
	if file := r.existing(dir, "values.yaml"); file != "" {
		text, _ := r.read(file)
		r.scanOf(r.in(file)).parse(text)
	}
	for _, folder := range [...]string{"templates", "charts", "crds", "files"} {
		r.walk(dir+"/"+folder, func(file string, isDir bool) bool {
			if !isDir {
				text, _ := r.read(file)
				apis = append(apis, askedAPIs(text)...)
			}
			return isDir && !r.Disk.IsLink(file)
		})
	}
	slices.Sort(apis)
	return slices.Compact(apis)
}

func askedAPIs(template string) (apis []string) {
	for _, after := range strings.Split(template, `.APIVersions.Has "`)[1:] {
		if api, _, _ := strings.Cut(after, `"`); madeOf(api, lowerCase+upperCase+digits+"./-") {
			apis = append(apis, api)
		}
	}
	return apis
}

// helmFlags returns the command's flags that bear on what is rendered, and no other.
func (r *reader) helmFlags(args argv.Args, job *rendering) []string {
	var flags []string
	if namespace := r.variable(r.run, "HELM_NAMESPACE"); namespace != "" {
		flags = append(flags, "--namespace="+r.withStandIns(namespace))
	}
	if !args.Has("--skip-crds") {
		flags = append(flags, "--include-crds")
	}
	for _, flag := range args.Flags {
		name := flag.Names[strings.LastIndexByte(flag.Names, '|')+1:]
		switch name {
		case "--values":
			for _, arg := range listed([]string{flag.Value}) {
				flags = append(flags, name+"="+r.valuesFile(arg, job))
			}
		case "--set-file":
			for _, pair := range listed([]string{flag.Value}) {
				key, arg, _ := strings.Cut(pair, "=")
				_, host := r.handOver(arg, job)
				flags = append(flags, name+"="+key+"="+host)
			}
		case "--set", "--set-string", "--set-json", "--set-literal":
			r.checkComputedValues(flag.Value)
			flags = append(flags, name+"="+r.withStandIns(flag.Value))
		case "--namespace", "--kube-version", "--api-versions", "--show-only":
			flags = append(flags, name+"="+r.withStandIns(flag.Value))
		case "--no-hooks", "--skip-tests", "--is-upgrade":
			flags = append(flags, name+"="+cmp.Or(flag.Value, "true"))
		}
	}
	return flags
}

// handOver reads an argument, and returns its text and the name by which a renderer gets the same.
func (r *reader) handOver(arg string, job *rendering) (text, name string) {
	text, _, ok := r.input(arg)
	switch {
	case !ok:
	case !isStream(arg):
		name, _ = r.onHost(r.followed(arg))
	case job.stdin != "":
		r.fail(Location{}, "only one input can come from a pipe; save the others to files")
	default:
		job.stdin, name = r.withStandIns(text), "-"
	}
	return text, name
}

// renderedChart reads Helm's output, which names the template that each document comes from.
func (r *reader) renderedChart(dir, text string) {
	const mark = "\n# Source: "
	for part := range strings.SplitSeq("\n"+text, "\n---"+mark) {
		source, manifest, _ := strings.Cut(part, "\n")
		_, template, _ := strings.Cut(strings.TrimSpace(source), "/")
		file, first := path.Join(dir, template), len(r.images)
		r.scanAt(r.in(file)).manifests(manifest)
		if found := r.images[first:]; len(found) > 0 {
			written, _ := r.Disk.Unrecorded().ReadFile(file, MaxFile) // a packaged template has no lines to give
			placeInTemplate(found, written)
		}
	}
}

// placeInTemplate gives each image the line that spells it out, or else the image line of the same rank.
func placeInTemplate(images []Image, template string) {
	var numbers []int
	spelled := map[string]int{}
	for i, line := range strings.Split(template, "\n") {
		if value, ok := strings.CutPrefix(strings.TrimLeft(line, " -"), "image:"); ok {
			numbers, spelled[strings.Trim(value, " \r\"'")] = append(numbers, i+1), i+1
		}
	}
	for i := range images {
		if len(numbers) > 0 {
			images[i].Line = cmp.Or(spelled[images[i].Text], numbers[min(i, len(numbers)-1)])
		}
	}
}
