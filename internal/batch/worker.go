package batch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"bexec/internal/batch/item"
	"bexec/internal/batch/natsq"
	"bexec/internal/batch/program"
	"bexec/internal/fault"
)

// keepIdle is how long a job's script and tabs are kept after its last item here.
const keepIdle = time.Minute

// worker runs the items of every job on a queue.
type worker struct {
	machine program.Machine
	notify  func(string)

	mu      sync.Mutex
	jobs    map[string]*loadedJob
	closing sync.WaitGroup
}

// loadedJob is a submitter's script, as loaded here.
type loadedJob struct {
	load sync.Once
	// One of these is set. failure befalls every item; err is this worker's own.
	program *program.Program
	failure *fault.Error
	err     error

	users int
	idle  *time.Timer
}

// Work runs items from the queue, workers at a time, until ctx ends. Guards,
// secrets and the browser are this machine's own.
func Work(ctx context.Context, address natsq.Address, workers int, machine program.Machine) error {
	w := &worker{machine: machine, notify: notifier(machine.Stderr), jobs: map[string]*loadedJob{}}
	queue, err := natsq.Connect(ctx, address, w.notify)
	if err != nil {
		return err
	}
	defer queue.Close()
	defer w.closeJobs()
	w.machine.Reserve = queue.Reserve
	w.notify(fmt.Sprintf("Taking items from %v, %d at a time", queue, workers))
	group, running := errgroup.WithContext(ctx)
	for range workers {
		group.Go(func() error {
			for {
				task, err := queue.Take(running)
				if err != nil {
					return err
				}
				if err := w.do(running, task); err != nil {
					task.Release()
					return err
				}
			}
		})
	}
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil // being told to stop is how a worker ends
}

func (w *worker) do(ctx context.Context, task *natsq.Task) (err error) {
	job, done := w.use(task.Run)
	defer done()
	job.load.Do(func() { w.loadJob(ctx, job, task) })
	outcome := item.Outcome{Result: item.Failed(task.Item, job.failure)}
	switch {
	case errors.Is(job.err, natsq.ErrWithdrawn):
		task.Drop()
		return nil
	case job.err != nil:
		return job.err
	case job.program != nil:
		if outcome, err = job.program.Do(ctx, task.Item); err != nil {
			return err
		}
	}
	return task.Finish(ctx, outcome)
}

func (w *worker) loadJob(ctx context.Context, job *loadedJob, task *natsq.Task) {
	var spec program.Spec
	data, err := task.Spec(ctx)
	if job.err = err; err != nil {
		return
	}
	if err = item.Unmarshal(data, &spec); err == nil {
		w.notify("Running " + spec.Name)
		job.program, err = program.Open(ctx, &spec, w.machine)
	}
	if ctx.Err() != nil || fault.Is(err, fault.Lost) {
		job.err = err
	} else if err != nil {
		job.failure = fault.From(err, fault.Runtime)
	}
}

// use returns the job of one submitter's run, which stays loaded until done is called.
func (w *worker) use(run string) (_ *loadedJob, done func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	job := w.jobs[run]
	if job == nil {
		job = &loadedJob{}
		job.idle = time.AfterFunc(keepIdle, func() { w.unload(run) })
		w.jobs[run] = job
	}
	job.users++
	return job, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		job.users--
		job.idle.Reset(keepIdle)
	}
}

// unload closes a job that is not in use.
func (w *worker) unload(run string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if job := w.jobs[run]; job != nil && job.users == 0 {
		delete(w.jobs, run)
		if job.idle.Stop(); job.program != nil {
			w.closing.Go(job.program.Close)
		}
	}
}

func (w *worker) closeJobs() {
	w.mu.Lock()
	runs := slices.Collect(maps.Keys(w.jobs))
	w.mu.Unlock()
	for _, run := range runs {
		w.unload(run)
	}
	w.closing.Wait()
}
