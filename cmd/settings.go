package cmd

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/call"
	"intutic-gate/internal/place"
	"intutic-gate/internal/policy"
	"intutic-gate/internal/saved"
)

// A setting comes from its flag, then its variable, then the user's config.yaml.
// A project can never set one.
type setting struct {
	name     string
	kind     settingKind
	fallback string
	usage    string
}

type settingKind int

const (
	textSetting settingKind = iota
	switchSetting
	millisSetting
)

var allSettings = [...]setting{
	{"repo-root", textSetting, "", "the project `folder` (default: where the agent started)"},
	{"workspace-id", textSetting, "", "the workspace `id` that a snapshot must be for"},
	{"allowlist-path", textSetting, "", "the image allowlist `file` (default: the nearest .intutic/image-allowlist.json)"},
	{"enforce", switchSetting, "true", "refuse what the rules find; false only reports it"},
	{"use-hook-gate", switchSetting, "true", "ask the control plane about each call"},
	{"use-sop-rules", switchSetting, "true", "apply the control plane's SOP register"},
	{"control-plane-url", textSetting, "", "the control plane's `URL`"},
	{"api-key", textSetting, "", "the control plane's `key`"},
	{"session-id", textSetting, "", "the session `id` of calls that name none"},
	{"harness", textSetting, "", "the `name` that plain calls are recorded under"},
	{"fail-closed", switchSetting, "true", "refuse a call when the control plane gives no verdict"},
	{"require-control-plane", switchSetting, "false", "refuse every call while there is no key to a control plane"},
	{"read-only-tools", textSetting, "read_file,list_files,read,cat,view", "the `tools` that the control plane is not asked about"},
	{"timeout-ms", millisSetting, "2000", "how long to wait for the control plane"},
	{"deadline-ms", millisSetting, "9000", "refuse a call that has not been judged by then"},
}

func addSettingFlags(flags *pflag.FlagSet) {
	for _, s := range allSettings {
		switch s.kind {
		case textSetting:
			flags.String(s.name, s.fallback, s.usage)
		case switchSetting:
			flags.Bool(s.name, s.fallback == "true", s.usage)
		case millisSetting:
			millis, _ := strconv.Atoi(s.fallback)
			flags.Int(s.name, millis, s.usage)
		}
	}
}

// variable returns the setting's environment variable, or "" if it has none.
func (s setting) variable() string {
	switch s.name {
	case "enforce":
		return "" // a project's harness settings can set variables
	case "deadline-ms":
		return "GATE_DEADLINE_MS"
	}
	return "INTUTIC_" + strings.ToUpper(strings.ReplaceAll(s.name, "-", "_"))
}

// problem says what is wrong with a value, or returns "".
func (s setting) problem(value string) string {
	const longestWait = 3_600_000
	if _, err := strconv.ParseBool(value); s.kind == switchSetting && err != nil {
		return fmt.Sprintf("%s is %.40q; it must be true or false", s.name, value)
	}
	if n, err := strconv.Atoi(value); s.kind == millisSetting && (err != nil || n < 1 || n > longestWait) {
		return fmt.Sprintf("%s is %.40q; it must be a whole number of milliseconds from 1 to %d", s.name, value, longestWait)
	}
	return ""
}

// loadSettings returns the settings, all of them valid.
func loadSettings(flags *pflag.FlagSet, configFile string) (*viper.Viper, error) {
	settings := viper.New()
	if err := readConfigFile(settings, configFile); err != nil {
		return nil, err
	}
	for _, s := range allSettings {
		flag, variable := flags.Lookup(s.name), s.variable()
		err := settings.BindPFlag(s.name, flag)
		value, source := flag.Value.String(), "--"+s.name
		if fromEnv := os.Getenv(variable); fromEnv != "" && !flag.Changed {
			err, value, source = cmp.Or(err, settings.BindEnv(s.name, variable)), fromEnv, variable
		}
		if err != nil {
			return nil, err
		}
		if problem := s.problem(value); problem != "" {
			return nil, call.Fail(call.CodeMisconfigured, "%s: %s", source, problem)
		}
	}
	return settings, nil
}

// readConfigFile checks the file itself, because viper keeps no line numbers.
func readConfigFile(settings *viper.Viper, file string) error {
	const maxConfig = 64 << 10 // it sets the deadline, so none bounds the reading of it
	text, err := place.LocalDisk().ReadFile(file, maxConfig)
	if place.IsMissing(err) {
		return nil
	}
	var entries []*yaml.Node
	if err == nil {
		entries, err = configEntries(text)
	}
	if err != nil {
		return call.Fail(call.CodeMisconfigured, `%s: %s; the user must make it a readable file of "setting: value" lines`, file, strings.TrimPrefix(err.Error(), "yaml: "))
	}
	checked := map[string]any{}
	for entry := range slices.Chunk(entries, 2) {
		name, node := entry[0].Value, entry[1]
		at := slices.IndexFunc(allSettings[:], func(s setting) bool { return s.name == name })
		problem := ""
		switch {
		case at < 0:
			problem = fmt.Sprintf("there is no setting %.40q; %s", name, nearestSetting(name))
		case checked[name] != nil:
			problem = name + " is set twice; keep one"
		case node.Kind != yaml.ScalarNode:
			problem = name + " must be a single value"
		case node.Tag == "!!null":
			continue
		default:
			problem = allSettings[at].problem(node.Value)
		}
		if problem != "" {
			return call.Fail(call.CodeMisconfigured, "%s:%d: %s", file, node.Line, problem)
		}
		checked[name] = node.Value
	}
	return settings.MergeConfigMap(checked)
}

// configEntries returns each key, then its value. Decoding into a map instead would compare every key with every other.
func configEntries(text string) ([]*yaml.Node, error) {
	var document yaml.Node
	switch err := yaml.Unmarshal([]byte(text), &document); {
	case err != nil:
		return nil, fmt.Errorf("%w (%s)", err, saved.YAMLAdvice(text))
	case len(document.Content) == 0 || document.Content[0].Tag == "!!null":
		return nil, nil
	case document.Content[0].Kind != yaml.MappingNode:
		return nil, fmt.Errorf("line %d is not a setting (%s)", document.Content[0].Line, saved.YAMLAdvice(text))
	}
	return document.Content[0].Content, nil
}

func nearestSetting(name string) string {
	var names []string
	for _, s := range allSettings {
		names = append(names, s.name)
	}
	if nearest := policy.Nearest(name, names); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	return "intutic-gate --help lists them"
}
