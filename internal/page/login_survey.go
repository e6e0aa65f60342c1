package page

import (
	"context"
	_ "embed"
	"errors"
	"sync"
	"time"

	"bexec/internal/fault"
	"bexec/internal/savedstate"
)

// maxLoginFrames bounds the frames that are searched for a form.
const maxLoginFrames = 20

var (
	//go:embed js/login_form.js
	loginFormSource string
	//go:embed js/login_signs.js
	loginSignsSource string

	loginLibrary = sync.OnceValue(func() *Library {
		return &Library{Name: "login.js", Source: loginFormSource + loginSignsSource, Needs: []*Library{elementLibrary()}}
	})
)

// LoginQuery is what a survey looks for beside the usual. Every field may be empty.
type LoginQuery struct {
	UsernameSelector string `json:"username"`
	PasswordSelector string `json:"password"`
	SubmitSelector   string `json:"submit"`
	User             string `json:"user"`
	SuccessText      string `json:"successText"`
}

// LoginView is one document as a login sees it; js/login_signs.js says how.
type LoginView struct {
	World *World `json:"-"`
	// Status is the document's HTTP status.
	Status int `json:"-"`

	// These number elements, for Target; 0 is none.
	Username int   `json:"username"`
	Password int   `json:"password"`
	Submit   int   `json:"submit"`
	Code     []int `json:"code"`
	// Action is where the form is sent.
	Action string `json:"action"`
	// SignIn is a link or button that leads to a form.
	SignIn int `json:"signIn"`

	SignOut          bool `json:"signOut"`
	HiddenSignOut    bool `json:"hiddenSignOut"`
	OtherFields      bool `json:"otherFields"`
	CodeIsSent       bool `json:"codeIsSent"`
	Bare             bool `json:"bare"`
	Captcha          bool `json:"captcha"`
	Busy             bool `json:"busy"`
	ShowsUser        bool `json:"showsUser"`
	Greets           bool `json:"greets"`
	SaysSignedIn     bool `json:"saysSignedIn"`
	ShowsSuccessText bool `json:"showsSuccessText"`

	// These quote the page: any alert, a refused login, other trouble, and a step for a person.
	Alert     string `json:"alert"`
	Refusal   string `json:"refusal"`
	Trouble   string `json:"trouble"`
	Challenge string `json:"challenge"`
	// Storage has a name=digest for each entry of web storage.
	Storage []string `json:"storage"`
}

// Target names the element with one of the view's numbers.
func (v LoginView) Target(number int) Target { return Element{v.World, number}.Target() }

// Select focuses a field and selects its text, even under something that covers it. It reports whether it could.
func (v LoginView) Select(ctx context.Context, number int) (focused bool) {
	return Element{v.World, number}.Send("selectLoginField").Wait(ctx, &focused) == nil && focused
}

// SurveyLogin looks at the tab's documents, the top one first.
func (t *Tab) SurveyLogin(ctx context.Context, query LoginQuery) (views []LoginView, err error) {
	frames := t.Frames()
	for _, f := range frames[:min(len(frames), maxLoginFrames)] {
		if f != t.main && !f.showsSite(ctx) {
			continue
		}
		var view LoginView
		err := f.InWorld(ctx, func(w *World) error {
			w.Install(loginLibrary())
			view = LoginView{World: w, Status: locked(t, func() int { return f.document.status })}
			return w.Call(ctx, "surveyLogin", &view, query)
		})
		if err == nil {
			views = append(views, view)
		} else if f == t.main {
			return nil, err
		}
	}
	return views, t.main.loadFailure()
}

// showsSite reports whether an iframe is visible and holds a parsed document of some site.
func (f *Frame) showsSite(ctx context.Context) (visible bool) {
	if savedstate.OriginOf(f.Origin()) == "" || !locked(f.Tab, func() bool { return f.document.parsed }) {
		return false
	}
	owner, err := f.Owner(ctx)
	if err != nil {
		return false
	}
	owner.World.Install(loginLibrary())
	return owner.World.Call(ctx, "isOffered", &visible, owner) == nil && visible
}

// AwaitChange returns when the view's document has changed or gone, or after limit.
func (v LoginView) AwaitChange(ctx context.Context, limit time.Duration) error {
	err := v.World.Call(ctx, "(ms) => pageChange(ms, 10)", nil, limit.Milliseconds())
	if errors.Is(err, ErrNavigated) || fault.Is(err, fault.Element) {
		return nil
	}
	return err
}

// AwaitsReply reports whether the tab is loading a page, or has a request
// in flight and has used the network since the given time.
func (t *Tab) AwaitsReply(since time.Time) bool {
	return locked(t, func() bool {
		return t.main.loading.loader != "" || len(t.requests.inFlight) > 0 && t.requests.lastChange.After(since)
	})
}
