package experiment

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/shell"

	"intutic-gate/internal/chaos"
)

var errSandbox = errors.New("--wrap gives no sandbox to work in")

// command returns the process that runs a line in the clone. The folder, PATH
// and variables are set inside the sandbox: it then need not pass them on, and
// it never finds its own programs among files that the agent has written.
func (w *workspace) command(line string) (*exec.Cmd, error) {
	const enter = `cd "$1" && PATH="$2:$PATH" exec sh -c "$3"`
	words := []string{"sh", "-c", enter, "sh", w.clone, w.bin, line}
	if w.wrap != "" {
		wrapper, err := w.wrapper()
		if err != nil {
			return nil, err
		}
		words = slices.Concat(wrapper, []string{"env"}, w.variables, words)
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env = w.dir, w.environ()
	return cmd, nil
}

// wrapper splits the sandbox command into words. Given to a shell, one that
// ended in a ; or a line break would let the agent run outside it.
func (w *workspace) wrapper() ([]string, error) {
	environ := expand.ListEnviron(w.environ()...)
	words, err := shell.Fields(w.wrap, func(name string) string { return environ.Get(name).String() })
	if err != nil {
		return nil, fmt.Errorf("%w; it takes one command's words and $VARIABLES, so put anything more in a script", err)
	}
	if len(words) == 0 {
		return nil, errors.New("it has no words")
	}
	if words[0], err = exec.LookPath(words[0]); err == nil {
		words[0], err = filepath.Abs(words[0])
	}
	return words, err
}

// trySandbox tells a sandbox that does not work from an agent that fails its task.
func (w *workspace) trySandbox(ctx context.Context, limit time.Duration) error {
	var output strings.Builder
	_, err := w.runWithin(ctx, limit, `intutic-gate version >/dev/null && : >"$`+chaos.DirVariable+`/ready"`, &output)
	if err != nil {
		return fmt.Errorf("%w: %w", errSandbox, err)
	}
	if os.Remove(w.dir+"/ready") != nil {
		return fmt.Errorf("%w: it must run the command that follows it, with $%s writable at the same path (put --wrap's value in single quotes). It printed:\n%.2000s",
			errSandbox, chaos.DirVariable, strings.TrimSpace(output.String()))
	}
	return nil
}

func (w *workspace) runWithin(ctx context.Context, limit time.Duration, line string, output io.Writer) (*int, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return w.run(line, output, output, func() bool { return ctx.Err() != nil })
}

// run runs a line until it ends or mustStop says so, and then ends all that it
// started. The status is nil if it was stopped.
func (w *workspace) run(line string, stdout, stderr io.Writer, mustStop func() bool) (status *int, err error) {
	cmd, err := w.command(line)
	if err != nil {
		return nil, err
	}
	var copying sync.WaitGroup
	defer copying.Wait()
	pipes := map[io.Writer]*os.File{}
	for _, to := range slices.Compact([]io.Writer{stdout, stderr}) {
		reader, writer, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		pipes[to] = writer
		copying.Go(func() {
			defer reader.Close()
			_, _ = io.Copy(to, reader) // it ends at the deadline, if not before
		})
		defer func() {
			// A process that could not be ended may hold the pipe for ever.
			const drainTime = 5 * time.Second
			_, _ = writer.Close(), reader.SetReadDeadline(time.Now().Add(drainTime))
		}()
	}
	cmd.Stdout, cmd.Stderr = pipes[stdout], pipes[stderr]
	return supervise(cmd, mustStop)
}
