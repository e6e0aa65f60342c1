package mcp

import (
	"context"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const progressEvery = 2 * time.Second

// reportProgress tells a client that asks that its call is still running. Many
// give up on a silent call long before a script's own time limit.
func reportProgress(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if call, ok := request.(*sdk.CallToolRequest); ok && call.Params != nil && call.Params.GetProgressToken() != nil {
			running, stop := context.WithCancel(ctx)
			var ticking sync.WaitGroup
			ticking.Go(func() { tick(running, call) })
			defer ticking.Wait() // no progress may follow the result
			defer stop()
		}
		return next(ctx, method, request)
	}
}

func tick(ctx context.Context, call *sdk.CallToolRequest) {
	for began, ticks := time.Now(), time.Tick(progressEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			progress := &sdk.ProgressNotificationParams{ProgressToken: call.Params.GetProgressToken(), Progress: time.Since(began).Seconds(), Message: "running"}
			_ = call.Session.NotifyProgress(context.WithoutCancel(ctx), progress) // the result does not depend on it
		}
	}
}
