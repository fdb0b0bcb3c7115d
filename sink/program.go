package sink

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kballard/go-shellquote"
)

const (
	// keptOutput is how many of a failed program's last bytes go in the log.
	keptOutput = 300
	// readOutput holds the whole of any URL that ends in those bytes.
	readOutput = 8 << 10
	// outputGrace is the wait for output from children that outlive the program.
	outputGrace = 100 * time.Millisecond
)

// A CommandConfig says what a [Command] runs, and when.
type CommandConfig struct {
	// Line is split into words at spaces, with a shell's quotes and backslashes
	// but nothing else of a shell. If it is empty nothing is run.
	Line string
	// States are those to run for; none means all. Resolved follows any episode
	// that the program ran for, whether it is listed or not.
	States []State
	// Cooldown is the least time from one episode's first run to the next's, for
	// one target and kind of alert. An episode that starts sooner runs when the
	// cooldown ends, if it is still open.
	Cooldown time.Duration
	// Timeout is when a run, and all in its process group, is killed.
	Timeout time.Duration
}

// Validate reports the first setting that cannot work, such as a missing program.
func (cfg CommandConfig) Validate() error {
	_, err := cfg.parse()
	return err
}

type program struct {
	CommandConfig
	words []string
}

func (cfg CommandConfig) parse() (*program, error) {
	words, err := shellquote.Split(cfg.Line)
	if err != nil {
		// No error repeats the arguments, which often hold a token.
		return nil, fmt.Errorf("alert command: %s", strings.ToLower(err.Error()))
	}
	if len(words) == 0 {
		return nil, nil
	}
	for _, word := range words {
		if slices.Contains([]string{"|", "||", "&", "&&", "<", ">", ">>", "2>&1"}, word) {
			return nil, fmt.Errorf("alert command runs without a shell, so %s means nothing: use a script, or sh -c '...'", word)
		}
	}
	if strings.Contains(words[0], "://") {
		return nil, errors.New("alert command: want a program, such as curl, and then the URL as a word of its own")
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		return nil, fmt.Errorf("alert command %q: %w", words[0], errors.Unwrap(err))
	}
	for _, state := range cfg.States {
		if state != Predicted && state != Firing && state != Resolved {
			return nil, fmt.Errorf("alert command: unknown state %q: want predicted, firing or resolved", state)
		}
	}
	switch {
	case cfg.Cooldown < 0:
		return nil, fmt.Errorf("alert command: cooldown %v is negative", cfg.Cooldown)
	case cfg.Timeout <= 0:
		return nil, fmt.Errorf("alert command: time limit %v must be above 0", cfg.Timeout)
	}
	return &program{cfg, words}, nil
}

func (p *program) wants(state State) bool {
	return len(p.States) == 0 || slices.Contains(p.States, state)
}

// opensOn reports whether a may be an episode's first run. An end is one only
// for those who asked for nothing but ends.
func (p *program) opensOn(a *Alert) bool {
	if a.State == Resolved {
		return !p.wants(Predicted) && !p.wants(Firing)
	}
	return p.wants(a.State)
}

func runProgram(ctx context.Context, p *program, event []byte) error {
	var output lastBytes
	cmd := exec.CommandContext(ctx, p.words[0], p.words[1:]...)
	cmd.Env = environment(event)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(event), &output, &output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = outputGrace
	err := cmd.Run()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = fmt.Errorf("killed at its time limit of %v", p.Timeout)
	case ctx.Err() != nil:
		err = errors.New("the agent stopped before it was done")
	}
	if text := withoutSecrets(string(bytes.TrimSpace(output))); text != "" {
		return fmt.Errorf("%w: %s", err, text[max(0, len(text)-keptOutput):])
	}
	return err
}

// environment is the agent's own, less its link to systemd, plus the event's fields.
func environment(event []byte) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "NOTIFY_SOCKET=") || strings.HasPrefix(entry, "WATCHDOG_")
	})
	for key, value := range flatten(event) {
		env = append(env, variableName(key)+"="+Printable(value))
	}
	return env
}

type lastBytes []byte

func (b *lastBytes) Write(p []byte) (int, error) {
	*b = append(*b, p...)
	*b = slices.Delete(*b, 0, max(0, len(*b)-readOutput))
	return len(p), nil
}
