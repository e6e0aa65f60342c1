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
	"bexec/internal/lenient"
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
	loading sync.Mutex
	// One of these is set once it is loaded. failure befalls every item.
	program *program.Program
	failure *fault.Error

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

func (w *worker) do(ctx context.Context, task *natsq.Task) error {
	job, done := w.use(task.Run)
	defer done()
	err := w.load(ctx, job, task)
	if errors.Is(err, natsq.ErrWithdrawn) {
		task.Drop()
		return nil
	} else if err != nil {
		return err
	}
	outcome := item.Outcome{Result: item.Failed(task.Item, job.failure)}
	if job.program != nil {
		if outcome, err = job.program.Do(ctx, task.Item); err != nil {
			return err
		}
	}
	return task.Finish(ctx, outcome)
}

// load leaves the job as it was if it returns an error, so that the next item tries again.
func (w *worker) load(ctx context.Context, job *loadedJob, task *natsq.Task) error {
	job.loading.Lock()
	defer job.loading.Unlock()
	if job.program != nil || job.failure != nil {
		return nil
	}
	data, err := task.Spec(ctx)
	if err != nil {
		return err
	}
	var spec program.Spec
	if err = lenient.Unmarshal(data, &spec); err == nil {
		w.notify("Running " + spec.Name)
		job.program, err = program.Open(ctx, &spec, w.machine)
	}
	if err == nil || ctx.Err() != nil || fault.Is(err, fault.Lost) {
		return err
	}
	job.failure = fault.From(err, fault.Runtime)
	return nil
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
