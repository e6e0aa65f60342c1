package builtins

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/lenient"
	"bexec/internal/notice"
	"bexec/internal/sites"
)

// mentionedFiles is how many files of a site's notes goto_url names.
const mentionedFiles = 10

func siteHelpers() []*Helper {
	return []*Helper{
		inCaller(Doc{
			Name: "domain_skills_for_url", Class: guard.Read,
			Summary: "Returns the folders of notes about a site, as [{site, root, files}].",
			Details: "They are looked for under BH_DOMAIN_SKILLS_ROOT, ./domain-skills and domain-skills in bexec's state folder. " +
				"A file is {name, path}, with content and truncated if asked for.",
			Example: `notes = domain_skills_for_url("https://github.com/", include_content=True)`,
		}, domainSkills),
		inCaller(Doc{
			Name: "search_manuals", Class: guard.Read,
			Summary: "Returns the manuals that match, best first, as [{id, url, description, updated, source}].",
			Details: "They are looked for under BEXEC_MANUALS, ./manuals and manuals in bexec's state folder. With no query it lists them.",
			Example: `print(search_manuals("sign in", domain="example.com"))`,
		}, searchManuals),
		inCaller(Doc{
			Name: "get_manual", Class: guard.Read,
			Summary: "Returns a manual: its text, and its selectors by name, which work as targets.",
			Details: "The result is {id, url, description, updated, source, text, selectors, elements}.",
			Example: `click(get_manual("example.com:/:default")["selectors"]["sign_in_button"])`,
		}, getManual),
	}
}

// knowledgeRoots are the folders that a variable lists, then those of this name in the working and the state folder.
func knowledgeRoots(e *Env, variable, name string) []string {
	var roots []string
	for _, root := range append(filepath.SplitList(os.Getenv(variable)), name, e.Settings.Home.Path(name)) {
		if abs, err := filepath.Abs(root); err == nil && root != "" && !slices.Contains(roots, abs) {
			roots = append(roots, abs)
		}
	}
	return roots
}

func loadSkills(e *Env) (sites.Skills, error) {
	return sites.LoadSkills(knowledgeRoots(e, "BH_DOMAIN_SKILLS_ROOT", "domain-skills"))
}

// knownSkills are the notes that a run has found, and the sites that it has mentioned.
type knownSkills struct {
	all       sites.Skills
	mentioned sync.Map
}

// mentioningSkills makes a navigation point out the notes on the site that it reaches. They are the caller's files.
func mentioningSkills(h *Helper) *Helper {
	h.then = func(ctx context.Context, e *Env, result jsontext.Value) jsontext.Value {
		known, _ := shared(e, func() (*knownSkills, error) {
			all, _ := loadSkills(e) // domain_skills_for_url reports a folder that cannot be read
			return &knownSkills{all: all}, nil
		})
		var arrival struct {
			URL string `json:"url"`
		}
		if known.all == nil || lenient.Unmarshal(result, &arrival) != nil {
			return result
		}
		skills := known.all.For(arrival.URL, mentionedFiles)
		list, err := lenient.Marshal(skills)
		if len(skills) == 0 || err != nil {
			return result
		}
		for _, skill := range skills {
			if _, again := known.mentioned.LoadOrStore(skill.Files[0].Path, true); !again {
				notice.Add(ctx, "there are notes on this site: %s", strings.Join(skill.Paths(), ", "))
			}
		}
		return slices.Concat(result[:bytes.LastIndexByte(result, '}')], []byte(`,"domain_skills":`), list, []byte("}"))
	}
	return h
}

type domainSkillArgs struct {
	Address  string `json:"url_or_domain" alias:"url" help:"a URL or a domain"`
	Content  bool   `json:"include_content" default:"False" help:"add each file's text"`
	MaxFiles int    `json:"max_files" default:"10" help:"the most files for each site"`
	MaxBytes int    `json:"max_bytes" default:"120000" help:"the most text in all"`
}

func domainSkills(_ context.Context, e *Env, a domainSkillArgs) ([]sites.Skill, error) {
	all, err := loadSkills(e)
	found := all.For(a.Address, a.MaxFiles)
	if err == nil && a.Content {
		err = sites.ReadContent(found, a.MaxBytes)
	}
	return found, err
}

func loadManuals(ctx context.Context, e *Env) sites.Library {
	library := sites.LoadLibrary(knowledgeRoots(e, "BEXEC_MANUALS", "manuals"))
	for _, err := range library.Unread {
		notice.Add(ctx, "%v", err)
	}
	return library
}

func hostedManuals(e *Env) (sites.Hosted, error) {
	client, err := e.HTTPClient()
	return sites.Hosted{Client: client, URL: os.Getenv("ACTIONBOOK_API_URL"), Key: os.Getenv("ACTIONBOOK_API_KEY")}, err
}

type manualSearchArgs struct {
	Query  string `json:"query" default:"" help:"what you want to do"`
	Domain string `json:"domain" default:"None" help:"only this site's manuals"`
	URL    string `json:"url" default:"None" help:"only this site's manuals, and those of this page first"`
	Limit  int    `json:"limit" default:"10" help:"the most results from each source"`
	Hosted bool   `json:"hosted" default:"False" help:"also send the search to Actionbook's service"`
}

func searchManuals(ctx context.Context, e *Env, a manualSearchArgs) ([]sites.Summary, error) {
	if a.Limit < 1 {
		return nil, fault.New(fault.Value, "limit must be at least 1")
	}
	query := sites.Query{Words: a.Query, Domain: a.Domain, URL: a.URL, Limit: a.Limit}
	found := loadManuals(ctx, e).Search(query)
	if !a.Hosted {
		return found, nil
	}
	hosted, err := hostedManuals(e)
	if err != nil {
		return nil, err
	}
	more, err := hosted.Search(ctx, query)
	more = slices.DeleteFunc(more, func(s sites.Summary) bool {
		return slices.ContainsFunc(found, func(local sites.Summary) bool { return local.ID == s.ID })
	})
	return append(found, more...), err
}

type manualArgs struct {
	ID     string `json:"id" help:"site:path:area, such as example.com:/:default"`
	Hosted bool   `json:"hosted" default:"False" help:"ask Actionbook's service if there is no such file"`
}

func getManual(ctx context.Context, e *Env, a manualArgs) (sites.Manual, error) {
	manual, err := loadManuals(ctx, e).Get(a.ID)
	if err == nil || !a.Hosted {
		return manual, err
	}
	hosted, err := hostedManuals(e)
	if err != nil {
		return manual, err
	}
	return hosted.Get(ctx, a.ID)
}
