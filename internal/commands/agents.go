package commands

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"bexec/internal/config"
	"bexec/internal/mcp"
	"bexec/skills"
)

func agentCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "mcp", Usage: "serve the Model Context Protocol on standard input and output",
		Flags:  []cli.Flag{&cli.BoolFlag{Name: mcp.ChildFlag, Hidden: true}},
		Action: mcpAction,
	}, {
		Name: "skills", Usage: "the guides for agents that come with bexec",
		Subcommands: []*cli.Command{
			{Name: "list", Usage: "name the skills", Action: withSkills(listSkills)},
			{Name: "get", Usage: "print skills", ArgsUsage: "[NAME…]", Action: withSkills(getSkills)},
			{Name: "path", Usage: "print the folder of a skill, or of them all", ArgsUsage: "[NAME]", Action: withSkills(skillPath)},
			{Name: "install", Usage: "put skills in an agent's skills folder", ArgsUsage: "--target DIR [NAME…]", Action: withSkills(installSkills), Flags: []cli.Flag{
				&cli.StringFlag{Name: "target", Usage: "the skills folder `DIR`, such as ~/.claude/skills"},
				&cli.BoolFlag{Name: "link", Usage: "make links instead of copies"},
				&cli.BoolFlag{Name: "force", Usage: "replace skills of the same name"},
			}},
		},
	}}
}

func mcpAction(c *cli.Context) error {
	if err := needArgs(c, 0, 0); err != nil {
		return err
	} else if c.Bool(mcp.ChildFlag) {
		return mcp.RunChild(c.Context, settingsOf(c), os.Stdin, os.Stdout)
	}
	options, globals := mcp.Options{Settings: settingsOf(c), Version: productVersion()}, lineOf(c).globals
	for _, name := range slices.Sorted(maps.Keys(globals)) {
		for _, value := range globals[name] {
			options.Flags = append(options.Flags, "--"+name+"="+value)
		}
	}
	return mcp.Serve(c.Context, options)
}

// withSkills gives an action the skills that the arguments name.
func withSkills(action func(*cli.Context, []skills.Skill) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		found, err := skills.Find(c.Args().Slice()...)
		if err != nil {
			return err
		}
		return action(c, found)
	}
}

type skillList[T any] struct {
	OK     bool `json:"ok"`
	Skills []T  `json:"skills"`
}

func skillsHome(c *cli.Context) string { return filepath.Join(string(settingsOf(c).Home), "skills") }

func listSkills(c *cli.Context, found []skills.Skill) error {
	var lines []string
	for i, skill := range found {
		found[i].Text, lines = "", append(lines, fmt.Sprintf("%-14s%s", skill.Name, skill.Description))
	}
	return show(c, skillList[skills.Skill]{true, found}, strings.Join(lines, "\n"))
}

func getSkills(c *cli.Context, found []skills.Skill) error {
	var texts []string
	for _, skill := range found {
		texts = append(texts, strings.TrimSpace(skill.Text))
	}
	return show(c, skillList[skills.Skill]{true, found}, strings.Join(texts, "\n\n"))
}

func skillPath(c *cli.Context, found []skills.Skill) error {
	if err := needArgs(c, 0, 1); err != nil {
		return err
	}
	for _, skill := range found {
		if _, err := skill.Unpack(skillsHome(c)); err != nil {
			return err
		}
	}
	path := filepath.Join(skillsHome(c), c.Args().First())
	return show(c, struct {
		OK   bool   `json:"ok"`
		Path string `json:"path"`
	}{true, path}, path)
}

func installSkills(c *cli.Context, found []skills.Skill) (err error) {
	in := skills.Installation{Force: c.Bool("force")}
	if c.String("target") == "" {
		return lineOf(c).usageError("give --target DIR, such as ~/.claude/skills")
	} else if in.Target, err = config.AbsPath(c.String("target")); err != nil {
		return err
	}
	if c.Bool("link") {
		in.LinkTo = skillsHome(c)
	}
	report, lines := skillList[skills.Installed]{OK: true}, []string{}
	for _, skill := range found {
		done, err := in.Install(skill)
		if err != nil {
			return err
		}
		line := done.Action + " " + done.Path
		if done.Action == "kept" {
			line += " (it exists; --force replaces it)"
		}
		report.Skills, lines = append(report.Skills, done), append(lines, line)
	}
	return show(c, report, strings.Join(lines, "\n"))
}
