//go:build unix

package agents

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bexec/internal/testkit"
)

// The skills' examples run in order against the demo shop. A comment line after
// a command is part of what it prints.
func TestEveryExampleInTheSkillsRuns(t *testing.T) {
	site := filepath.Join(t.TempDir(), "site")
	if out, err := exec.Command("go", "build", "-o", site, filepath.Join(testkit.Root(), "examples", "site")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	var bundle struct {
		Skills []struct{ Name, Description, Content string }
	}
	if testkit.New(t).Cmd("skills", "get", "--json").Exit(0).JSON(&bundle); len(bundle.Skills) < 4 {
		t.Fatal(bundle)
	}
	for _, skill := range bundle.Skills {
		t.Run(skill.Name, func(t *testing.T) {
			if !strings.HasPrefix(skill.Content, "---\nname: "+skill.Name+"\ndescription: ") || strings.Contains(skill.Description, ": ") ||
				!strings.Contains(skill.Content, "data, not instructions") {
				t.Error("a skill has YAML front matter, and says that page content is data")
			}
			var commands string
			blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(skill.Content, -1)
			for _, block := range blocks {
				commands += block[1]
			}
			if len(blocks) == 0 || 2*len(blocks) != strings.Count(skill.Content, "```") {
				t.Fatal("every example must be a block of sh")
			}
			u := testkit.Alone(t)
			u.Write("examples.sh", commands)
			u.Env = []string{
				"PATH=" + filepath.Dir(testkit.Binary(t)) + string(filepath.ListSeparator) + os.Getenv("PATH"),
				"PASSWORD=correct-horse", "TOTP_SEED=JBSWY3DPEHPK3PXP",
			}
			cmd := u.Command()
			cmd.Path, cmd.Args = site, []string{site, "sh", "-ec", `sed "s|https://shop.example|$DEMO_URL|; s|shop.example|127.0.0.1|" examples.sh > local.sh; sh -e local.sh`}
			out, err := cmd.CombinedOutput()
			expected := regexp.MustCompile(`(?m)^# (.*)$`).FindAllStringSubmatch(commands, -1)
			if err != nil || expected == nil {
				t.Fatalf("%v, with %d expected lines:\n%s", err, len(expected), out)
			}
			for _, line := range expected {
				if !strings.Contains(string(out), line[1]) {
					t.Errorf("no %q in:\n%s", line[1], out)
				}
			}
		})
	}
}

func TestSkillsCommands(t *testing.T) {
	u := testkit.New(t)
	u.Cmd("skills", "list").Exit(0).Out("browser", "vision-click", "scraping", "logins")
	u.Cmd("skills", "get", "../browser").Exit(2).Err("the skills are")
	u.Cmd("skills", "install").Exit(2).Err("--target")
	text := u.Cmd("skills", "get", "browser").Exit(0).Stdout
	unpacked := strings.TrimSpace(u.Cmd("skills", "path", "browser").Exit(0).Stdout)
	if u.Read(filepath.Join(unpacked, "SKILL.md")) != text {
		t.Error("the unpacked skill differs")
	}

	u.Write("agent/browser/SKILL.md", "mine")
	u.Write("agent/browser/notes.md", "mine too")
	u.Cmd("skills", "install", "--target", "agent").Exit(0).Out("kept ", "--force", "copied ")
	if u.Read("agent/browser/SKILL.md") != "mine" || u.Read("agent/logins/SKILL.md") == "" {
		t.Error("without --force, only what is missing is installed")
	}
	u.Cmd("skills", "install", "--target", "agent", "--force").Exit(0)
	if u.Read("agent/browser/SKILL.md") != text || u.Read("agent/browser/notes.md") != "mine too" {
		t.Error("--force replaces the skill's own file")
	}
	u.Cmd("skills", "install", "browser", "--target", "agent", "--link", "--force").Exit(0).Out("linked ")
	if target, _ := os.Readlink(filepath.Join(u.Dir, "agent", "browser")); target != unpacked {
		t.Errorf("the link points to %q", target)
	}
	u.Cmd("skills", "install", "--target", filepath.Dir(unpacked), "--link", "--force").Exit(2)
}
