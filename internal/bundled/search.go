package bundled

import (
	"bytes"
	"cmp"
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/builtins"
	"bexec/internal/fault"
	"bexec/internal/research"
)

type searchArgs struct {
	Question   string         `json:"question"`
	Results    jsontext.Value `json:"results"`
	Backend    string         `json:"backend"`
	Endpoint   string         `json:"endpoint"`
	MaxResults int            `json:"max_results"`
	Render     string         `json:"render"`
}

func search(ctx context.Context, e *builtins.Env, a searchArgs) (report *research.Report, err error) {
	defer func() {
		if fault.Is(err, fault.Usage) { // in a script, it is an argument that is wrong
			failure := fault.From(err, fault.Value)
			failure.Kind, err = fault.Value, failure
		}
	}()
	settings, err := research.LoadSettings(e.Settings.Home)
	if err != nil {
		return nil, err
	}
	plan, err := research.NewPlan(a.Question, research.DefaultQueries, settings)
	if err != nil {
		return nil, err
	}
	var in research.Inputs
	if a.Results == nil {
		in.Results, err = settings.Over(a.Backend, a.Endpoint).Find(ctx, plan, e.Get)
	} else if err = in.Read("results", bytes.NewReader(a.Results)); err == nil && in.Results == nil {
		err = fault.New(fault.Value, "results holds no search results")
	}
	if err != nil {
		return nil, err
	}
	read := e.Reader(builtins.ReadArgs{Render: a.Render, Details: true})
	enrichment, err := research.Enrich(ctx, plan, in.Results.Rows, cmp.Or(a.MaxResults, research.DefaultResults), read)
	if err != nil {
		return nil, err
	}
	return research.NewReport(enrichment, nil), nil
}
