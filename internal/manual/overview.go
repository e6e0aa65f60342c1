package manual

import (
	_ "embed"
	"slices"
	"strings"

	"bexec/internal/config"
)

var (
	//go:embed text/intro.txt
	intro string
	//go:embed text/conventions.txt
	conventions string
	//go:embed text/config.txt
	configText string
	//go:embed text/errors.txt
	errorsText string
	//go:embed text/language.txt
	languageText string
)

// Overview is `bexec help`: enough to write a script. Each command is its name and summary.
func Overview(commands [][2]string) string {
	var b strings.Builder
	b.WriteString(intro + "\n" + conventions + "\nHelpers (`bexec help NAME` has the details and an example)\n")
	for _, s := range sections() {
		b.WriteString(" " + s.title + "\n")
		for _, h := range s.helpers {
			b.WriteString("  " + h.Signature() + "\n")
		}
	}
	b.WriteString("\nCommands (`bexec COMMAND --help` has their flags)\n" + columns(commands))
	b.WriteString("\nFlags, anywhere on the line\n" + flags())
	b.WriteString("\nMore: bexec help " + strings.Join(Topics(), " | ") + "\n")
	return b.String()
}

func flags() string {
	var rows [][2]string
	for _, o := range new(config.Settings).Options() {
		rows = append(rows, [2]string{strings.TrimSpace("--" + o.Name + " " + o.Arg), o.Help})
	}
	return columns(rows)
}

func settingsText() string {
	var rows [][2]string
	for _, o := range new(config.Settings).Options() {
		rows = append(rows, [2]string{o.Key(), o.Variable()})
	}
	return configText + "\nFlags\n" + flags() + "\nTheir config keys and variables\n" + columns(rows)
}

func topicName(title string) string { return strings.ReplaceAll(strings.ToLower(title), " ", "-") }

// Topics lists what Topic knows.
func Topics() []string {
	names := []string{"language", "errors", "config"}
	for _, s := range sections() {
		names = append(names, topicName(s.title))
	}
	return names
}

// Topic is `bexec help TOPIC`, or "" if there is no such topic.
func Topic(name string) string {
	switch name = topicName(name); name {
	case "language":
		return languageText
	case "errors":
		return errorsText
	case "config":
		return settingsText()
	}
	all := sections()
	if i := slices.IndexFunc(all, func(s *section) bool { return topicName(s.title) == name }); i >= 0 {
		return all[i].text()
	}
	return ""
}
