package research

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
	"bexec/internal/lenient"
	"bexec/internal/textfile"
)

const maxInput = 64 << 20

// Inputs are the documents that a stage was given. Each says by its
// schemaVersion what it is, and carries the plan on, so stages chain in a pipe.
type Inputs struct {
	Plan       *Plan
	Results    *Results
	Enrichment *Enrichment
}

// Read takes in every JSON document of a file or pipe, or its URLs, one a line. name is for messages.
func (in *Inputs) Read(name string, source io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(textfile.NewReader(source), maxInput+1))
	switch {
	case err != nil:
		return fault.New(fault.Usage, "cannot read %s: %v", name, err).WithHint(textfile.Advice)
	case len(data) > maxInput:
		return fault.New(fault.Usage, "%s is larger than %d MiB", name, maxInput>>20).WithHint("ask the provider for fewer results")
	}
	if text := strings.TrimSpace(string(data[:min(len(data), 64)])); strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://") {
		data, _ = lenient.Marshal(strings.Fields(string(data)))
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		document, err := decoder.ReadValue()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = in.take(document)
		}
		if own, ok := errors.AsType[*fault.Error](err); ok {
			return fault.New(fault.Usage, "%s: %s", name, own.Message).WithHint("%s", own.Hint)
		} else if err != nil {
			line := 1 + bytes.Count(data[:errorOffset(err, decoder)], []byte("\n"))
			return fault.New(fault.Usage, "%s, line %d, is not the JSON expected: %v", name, line, err).WithHint("pass a search provider's JSON answer, or a research stage's output")
		}
	}
}

func errorOffset(err error, decoder *jsontext.Decoder) int64 {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return syntax.ByteOffset
	}
	return decoder.InputOffset()
}

func (in *Inputs) take(document jsontext.Value) error {
	var answer any
	if err := lenient.Unmarshal(document, &answer); err != nil {
		return err
	}
	object, _ := answer.(map[string]any)
	schema := pick(object, "schemaVersion")
	var carried struct {
		Plan *Plan `json:"plan"`
	}
	if schema == resultsSchema || schema == enrichmentSchema {
		if err := lenient.Unmarshal(document, &carried); err != nil {
			return err
		}
		in.Plan = cmp.Or(in.Plan, carried.Plan)
	}
	switch {
	case schema == planSchema:
		in.Plan = &Plan{}
		return lenient.Unmarshal(document, in.Plan)
	case schema == enrichmentSchema:
		in.Enrichment = &Enrichment{}
		return lenient.Unmarshal(document, in.Enrichment)
	case schema != resultsSchema && (strings.HasPrefix(schema, "research-") || strings.HasPrefix(schema, "search-results-")):
		return fault.New(fault.Usage, "no stage reads %s", schema).WithHint("the order is plan, normalize-results, enrich-fetch, browse-plan")
	}
	in.Results = cmp.Or(in.Results, &Results{})
	return in.Results.add(answer)
}

// Question is what the inputs say is being researched, or "".
func (in *Inputs) Question() string {
	switch {
	case in.Plan != nil:
		return in.Plan.Problem
	case in.Results != nil:
		return in.Results.Query
	case in.Enrichment != nil:
		return in.Enrichment.Query
	}
	return ""
}
