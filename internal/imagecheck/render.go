package imagecheck

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/place"
)

// standIn is given to a renderer in the place of a computed value.
const standIn = "intutic-computed-value"

const listSeparator = string(filepath.ListSeparator)

// noProxy has a port that cannot exist, so a request fails before it is sent.
const noProxy = "http://offline.invalid:65536"

var errOutOfTime = errors.New("it did not finish within the gate's deadline; render it to a file first, and deploy that")

// isolation takes the cluster, the engine, the network and plugins away from a renderer.
func isolation() []string {
	return []string{
		"KUBECONFIG=" + os.DevNull, "KUBERC=off", "KUBECTL_KUBERC=false", "HELM_PLUGINS=" + os.DevNull + "/none", "HELM_NO_PLUGINS=1",
		"DOCKER_HOST=unix:///dev/null", "DOCKER_CONTEXT=", "DOCKER_CLI_HOOKS=false",
		"COMPOSE_EXPERIMENTAL_GIT_REMOTE=false", "COMPOSE_EXPERIMENTAL_OCI_REMOTE=false", "GIT_ALLOW_PROTOCOL=none",
		"HTTP_PROXY=" + noProxy, "HTTPS_PROXY=" + noProxy, "http_proxy=" + noProxy, "https_proxy=" + noProxy, "NO_PROXY=", "no_proxy=",
	}
}

// steering are the variables that choose what code a program loads, or where it reports.
const steering = "LD_*|DYLD_*|GCONV_PATH|BASH_ENV|BASH_FUNC_*|SHELLOPTS|BASHOPTS|PS4|ZDOTDIR|GODEBUG|OTEL_*|DOCKER_CLI_*|KUSTOMIZE_*|KUBECTL_*|GIT_CONFIG*|GIT_EXEC_PATH|GIT_SSH*"

// settingsFolders say where a program finds its plugins and shims. Only the gate's own values count.
const settingsFolders = "PATH|HOME|USERPROFILE|PROGRAMDATA|PROGRAMFILES|DOCKER_CONFIG|XDG_*|ASDF_*|MISE_*"

// A rendering is one run of a renderer.
type rendering struct {
	// programs are the commands that can do it, best first, each with its subcommand.
	programs []string
	args     []string
	// recent is one of args that older versions do not know, and can do without.
	recent string
	// unstable is set where the output may differ from one run to the next.
	unstable bool
	// dir is "" for a folder outside the project, whose files could steer a version manager.
	dir   string
	stdin string
	// variables come from the command line, for the files to interpolate.
	variables []string
}

// findRenderer returns the path of the user's own copy of a program, or "". It
// passes over anything that the project supplies.
func (c *Checker) findRenderer(name string) string {
	for _, dir := range c.searchPath() {
		if file, err := exec.LookPath(filepath.Join(dir, name)); err == nil && !c.inProject(file) {
			return file
		}
	}
	return ""
}

func (c *Checker) searchPath() []string {
	var dirs string
	for _, pair := range c.Environ() {
		if name, value, _ := strings.Cut(pair, "="); name == "PATH" || name == "Path" { // the second is Windows's
			dirs = value
		}
	}
	return slices.DeleteFunc(filepath.SplitList(dirs), func(dir string) bool { return !filepath.IsAbs(dir) || c.inProject(dir) })
}

func (c *Checker) inProject(file string) bool {
	file = filepath.ToSlash(file)
	named, _ := c.Places.Of(file)
	actual, _ := c.Places.Of(place.LocalDisk().Real(file))
	copied := c.Disk.OnHost(c.Places.Project) // a sandbox's project lies elsewhere on this machine
	return named == place.Project || actual == place.Project || c.Sandboxed && place.Within(place.LocalDisk().Real(file), copied)
}

func (c *Checker) environment(variables []string) []string {
	inherited := slices.DeleteFunc(c.Environ(), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		name = strings.ToUpper(name)
		if argv.OneOf(settingsFolders, name) {
			return !filepath.IsAbs(value) || c.inProject(value)
		}
		return c.Sandboxed || argv.OneOf(steering, name)
	})
	variables = slices.DeleteFunc(slices.Clone(variables), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return argv.OneOf(steering+"|"+settingsFolders, strings.ToUpper(name))
	})
	return slices.Concat(inherited, variables, isolation(), []string{"PATH=" + strings.Join(c.searchPath(), listSeparator)})
}

// onHost returns the path by which a renderer reaches a file.
func (r *reader) onHost(file string) (string, bool) {
	host := r.Disk.OnHost(file)
	if host == "" {
		r.fail(r.in(file), "this is on a machine where the gate cannot render it; render it to a file first, and deploy that")
	}
	return host, host != ""
}

// render returns what a renderer prints.
func (r *reader) render(job rendering) (string, error) {
	if r.listless {
		return "", ErrNoAllowlist
	}
	var missing error
	for _, program := range job.programs {
		words := strings.Fields(program)
		file := r.findRenderer(words[0])
		if file == "" {
			continue
		}
		args := slices.Concat(words[1:], job.args)
		text, err := r.runRenderer(file, args, job)
		if err != nil && job.recent != "" && strings.Contains(err.Error(), "unknown flag: "+job.recent) {
			text, err = r.runRenderer(file, slices.DeleteFunc(args, func(arg string) bool { return arg == job.recent }), job)
		}
		if err == nil {
			r.Disk.Note(program+" "+strings.Join(job.args, " "), job.lasting(text))
			return text, nil
		}
		// Docker without its Compose plugin complains of the words that follow.
		if err = fmt.Errorf("%s could not render it: %w", program, err); program != "docker compose" || !lacksPlugin(err) {
			return "", err
		}
		missing = err
	}
	name := strings.Fields(job.programs[0])[0]
	return "", cmp.Or(missing, fmt.Errorf("rendering it needs %s, which is not on the gate's PATH outside the project; ask the user to install it", name))
}

// lasting returns the part of the output that an approval is bound to. A chart
// may make up passwords, with which no retry would match what was approved.
func (job rendering) lasting(text string) string {
	if !job.unstable {
		return text
	}
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if strings.Contains(line, "image") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func lacksPlugin(err error) bool {
	return argv.OneOf("*unknown command*|*not a docker command*|*unknown shorthand flag*|*unknown flag*", err.Error())
}

func (r *reader) runRenderer(file string, args []string, job rendering) (string, error) {
	// The renderer is stopped while there is still time to say why.
	const reserve = 150 * time.Millisecond
	ctx := r.ctx
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-reserve))
		defer cancel()
	}
	var stdout, stderr boundedBuffer
	command := exec.CommandContext(ctx, file, args...)
	command.Dir, command.Env = cmp.Or(job.dir, string(filepath.Separator)), r.environment(job.variables)
	command.Stdin, command.Stdout, command.Stderr, command.WaitDelay = strings.NewReader(job.stdin), &stdout, &stderr, reserve/3
	stopWithChildren(command)
	switch err := command.Run(); {
	case err == nil:
		return stdout.text.String(), nil
	case ctx.Err() != nil:
		return "", errOutOfTime
	case stdout.full:
		return "", fmt.Errorf("it printed over %d MiB", MaxFile>>20)
	default:
		return "", errors.New(r.quote(cmp.Or(complaint(stderr.text.String()), err.Error())))
	}
}

// complaint returns a renderer's error on one line, without its warnings.
func complaint(stderr string) string {
	var words []string
	for line := range strings.Lines(stderr) {
		if !argv.OneOf("# Warning*|WARNING*|*level=warning*|*level=WARN*|Use --debug*", line) {
			words = append(words, strings.Fields(line)...)
		}
	}
	return strings.TrimPrefix(strings.TrimPrefix(strings.Join(words, " "), "Error: "), "error: ")
}

type boundedBuffer struct {
	text bytes.Buffer
	full bool
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if b.full = b.text.Len()+len(data) > MaxFile; b.full {
		return 0, place.ErrTooLarge
	}
	return b.text.Write(data)
}
