package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
)

// batchTabs is also bexec's default number of workers.
const batchTabs = 4

// batch gives every tool the same browser and the same number of tabs.
func (t *tools) batch(delay int) row {
	job := t.newBatchJob(240, delay)
	return row{
		name:   fmt.Sprintf("A page in a batch, %d tabs each, %d ms server delay", batchTabs, delay),
		rounds: 5, per: len(job.urls), target: "1.5× faster", need: 1.5,
		contenders: job.contenders(batchTabs, t.browser),
	}
}

// batchByDefault leaves each tool as it comes: the peers have one tab, and agent-browser the full build.
func (t *tools) batchByDefault(delay int) row {
	job := t.newBatchJob(60, delay)
	full, _ := exec.LookPath(fullBrowser) // without it, agent-browser's run fails
	return row{
		name:   fmt.Sprintf("A page in a batch, each tool's defaults, %d ms server delay", delay),
		rounds: 3, per: len(job.urls), target: "2× faster", need: 2,
		contenders: job.contenders(1, full),
	}
}

// batchJob opens pages that a script draws, and reads each one's title.
type batchJob struct {
	*tools
	urls []string
}

func (t *tools) newBatchJob(items, delay int) batchJob {
	job := batchJob{tools: t}
	for i := range items {
		job.urls = append(job.urls, fmt.Sprintf("%s/rendered?id=%d&delay=%d", t.site.URL, i, delay))
	}
	return job
}

func itemTitle(i int) string { return fmt.Sprintf("Item %d.", i) }

// contenders keep the peers' tabs open from round to round. bexec opens and closes its own within each.
func (j batchJob) contenders(peerTabs int, agentsBrowser string) map[string]contender {
	last := itemTitle(len(j.urls) - 1)
	return map[string]contender{
		ours:         {before: j.prepare, run: expect(last, j.runOurs)},
		agentBrowser: {run: j.inSessions(peerTabs, agentsBrowser)},
		playwright:   {run: j.inNode(last, "batch", j.urls, peerTabs)},
	}
}

func (j batchJob) prepare() error {
	outputs, _ := filepath.Glob(filepath.Join(j.Dir, "out.jsonl*"))
	for _, path := range outputs {
		_ = os.RemoveAll(path)
	}
	return j.Write("job.py", "def run(url):\n    goto_url(url)\n    return get_text('#title')\n")
}

func (j batchJob) runOurs() (string, error) {
	_, err := j.Run(strings.Join(j.urls, "\n"), "batch", "job.py", "--output", "out.jsonl")
	out, _ := os.ReadFile(filepath.Join(j.Dir, "out.jsonl"))
	return string(out), err
}

// inSessions shares the pages out among sessions, which is how agent-browser works in parallel.
func (j batchJob) inSessions(count int, browser string) func() error {
	commands := make([][][]string, count)
	for i, url := range j.urls {
		commands[i%count] = append(commands[i%count], []string{"open", url}, []string{"wait", "#title"}, []string{"get", "text", "#title"})
	}
	var sessions []func() error
	for i, own := range commands {
		sessions = append(sessions, j.agentBatch(itemTitle(len(j.urls)-count+i), fmt.Sprintf("w%dof%d", i, count), browser, own...))
	}
	return func() error {
		var group errgroup.Group
		for _, session := range sessions {
			group.Go(session)
		}
		return group.Wait()
	}
}
