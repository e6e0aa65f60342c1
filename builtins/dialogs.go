package builtins

import (
	"context"

	"bexec/internal/guard"
	"bexec/internal/page"
)

func dialogHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{
			Name: "dialog_status", Class: guard.Get, PageText: true,
			Summary: "Returns the confirm or prompt that is waiting for an answer, or None.",
			Details: "It is {type, message, defaultPrompt, url}. An alert or beforeunload never waits: it is accepted and reported.",
			Example: `print(dialog_status())`,
		}, func(ctx context.Context, c *Call, _ struct{}) (*page.Dialog, error) {
			tab, err := c.Tab(ctx)
			if err != nil {
				return nil, err
			}
			return tab.Dialog(), nil
		}),
		inDaemon(Doc{
			Name: "accept_dialog", Class: guard.Interact,
			Summary: "Answers OK to the open confirm or prompt.",
			Details: "Returns the dialog, and waits for a page that the answer loads. It raises if none is open.",
			Example: "click(\"#erase\")\naccept_dialog()",
		}, func(ctx context.Context, c *Call, a acceptArgs) (*page.Dialog, error) {
			return answerDialog(ctx, c, true, (*string)(a.Text))
		}),
		inDaemon(Doc{
			Name: "dismiss_dialog", Class: guard.Interact,
			Summary: "Answers Cancel to the open confirm or prompt.",
			Details: "Returns the dialog. It raises if none is open.",
			Example: "click(\"#erase\")\ndismiss_dialog()",
		}, func(ctx context.Context, c *Call, _ struct{}) (*page.Dialog, error) {
			return answerDialog(ctx, c, false, nil)
		}),
	}
}

type acceptArgs struct {
	Text *typed `json:"text" default:"None" help:"the answer to a prompt; None keeps its default"`
}

func answerDialog(ctx context.Context, c *Call, accept bool, text *string) (*page.Dialog, error) {
	tab, err := c.Tab(ctx)
	if err != nil {
		return nil, err
	}
	return tab.AnswerDialog(ctx, accept, text)
}
