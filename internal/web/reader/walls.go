package reader

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"bexec/internal/web/markdown"
)

// demand is how one kind of wall words itself.
type demand struct {
	verdict Verdict
	pattern *regexp.Regexp
}

var demands = sync.OnceValue(func() []demand {
	compile := func(alternatives ...string) *regexp.Regexp {
		return regexp.MustCompile(strings.Join(alternatives, "|"))
	}
	const toGoOn = ` to (continue|keep reading|read|view|see|access|unlock|get (full|unlimited) access)`
	return []demand{
		{Challenge, compile(
			`(verify|verifying|confirm|prove|making sure)( that)? you( are|'re) (a human|human|not a (ro)?bot)`, `are you (a robot|a human|human)`,
			`checking (your browser|if the site connection)`, `enable javascript and cookies to continue`, `unusual traffic from your`,
			`(complete|solve) the (security check|captcha|challenge)`, `press (&|and) hold to confirm`, `enter the characters you see`,
			`pardon our interruption`, `performing security verification`, `incapsula incident id`,
			`로봇이 아닙니다|사람인지 확인|자동입력 방지|ロボットではありません|人間であることを確認|请完成(安全)?验证|人机验证|确认您是真人`)},
		{Paywall, compile(
			`(subscribe|upgrade|become a (member|subscriber)|start (your|a) (free )?trial)( now| today| or (log|sign) ?in)?`+toGoOn,
			`to (continue|keep) reading,? (please )?subscribe`, `(is|are) (only )?(available |reserved |exclusive )?(only )?(for|to) (paid |paying |premium )?(subscribers|members)`,
			`subscribers?[ -]only`, `members?-only (story|article|content)`, `subscription (is )?required`,
			`reached (your|the) (\w+ ){0,3}(limit of free|article limit)`, `(used|read) (all|up) (of )?your free articles`, `no free articles (left|remaining)`,
			`réservé aux abonnés|nur für abonnenten|exclusivo para suscriptores|유료 ?회원 ?전용|구독자 ?전용|구독 후 (이용|읽)|有料会員(限定|になると)|会員限定(記事|です)|订阅后(继续)?阅读|付费(后)?阅读|会员专享`)},
		{AuthRequired, compile(
			`(sign|log) ?(in|on)( or (sign up|register|create an account))?( to your account)?`+toGoOn, `(create an? (free )?account|register|sign up)( now| for free)?`+toGoOn,
			`you (must|need to|have to) (be )?(log|sign)(ged|ed)? ?in( to (continue|view|see|access|read)| first|[.!]|$)`, `please (log|sign) ?in( first)?([.!]|$)`,
			`(login|log-in|sign-in|authentication|authorization) (is )?required([.!]|$| to (continue|view|see|access|read))`, `session (has )?expired`,
			`bitte melden sie sich an|connectez-vous pour (continuer|lire|accéder)|inicia sesión para (continuar|ver|leer)`,
			`로그인이 필요|로그인 후 (이용|확인|열람)|로그인 ?해 ?주세요|ログインが必要|ログインしてください|请先?登录|登录后(查看|继续|阅读)|請先?登入`)},
	}
})

var (
	// offerWords make an element that is named like a paywall one in fact.
	offerWords = []string{"subscri", "member", "premium", "sign in", "log in", "abonn", "suscri", "구독", "会員", "订阅"}
	selfWords  = []string{"continue", "reading", "this page", "this content", "this article", "this story", "this post", "the full", "the rest", " more"}
	// asideWords show that a demand is about something other than the page.
	asideWords      = []string{"comment", "reply", "review", "newsletter", "댓글", "コメント", "评论"}
	challengeTitles = []string{"just a moment", "attention required", "one more step", "human verification", "robot check", "security check", "security checkpoint", "vercel security checkpoint", "ddos-guard", "captcha", "bot verification"}
	// challengeMarks stand only in challenge pages; captchaMarks in ordinary ones too.
	challengeMarks = []string{"_cf_chl_opt", "cf-browser-verification", `id="challenge-form"`, "px-captcha", "captcha-delivery.com", "gokuProps", "anubis_challenge", "sec-if-cpt-container", "sucuri_cloudproxy_js"}
	captchaMarks   = []string{"g-recaptcha", "h-captcha", "cf-turnstile", "_Incapsula_Resource", "/cdn-cgi/challenge-platform"}
	loginNames     = []string{"login", "log in", "log-in", "logon", "signin", "sign in", "sign-in", "sign_in", "anmelden", "connexion", "iniciar sesión", "로그인", "ログイン", "登录", "登入"}
)

func challengeHeader(header http.Header) string {
	for _, name := range []string{"Cf-Mitigated", "X-Vercel-Mitigated", "X-Amzn-Waf-Action"} {
		if value := header.Get(name); value == "challenge" || value == "captcha" {
			return name
		}
	}
	return ""
}

// wall says which wall the page is, and how that shows, or returns "".
func (p *pageFacts) wall(status int, diverted bool) (Verdict, string) {
	if reason := p.challenge(status); reason != "" {
		return Challenge, reason
	}
	if verdict, reason := wallInWords(p.text, p.gateText); verdict != "" {
		return verdict, reason
	}
	titled := isLoginTitle(p.title) || isLoginTitle(p.headline)
	switch {
	case p.namedPaywall && p.size < teaser:
		return Paywall, "a paywall stands after the opening"
	case p.size < brief && slices.ContainsFunc(p.data, declaresPaid):
		return Paywall, "it declares itself paid and shows only an opening"
	case diverted && (p.size < brief || p.form || titled):
		return AuthRequired, "it redirects to a login page"
	case p.password && (titled || p.sizeOutsideForms < enough && p.size < brief), p.dialogPassword && p.size < enough:
		return AuthRequired, "it asks for a password"
	case titled && p.size < enough*2 && (p.form || firstFound(strings.ToLower(p.text), []string{"continue with", "sign in with", "log in with"}) != ""):
		return AuthRequired, "it is a login page"
	}
	return "", ""
}

func (p *pageFacts) challenge(status int) string {
	if p.size >= brief {
		return ""
	}
	title, _, _ := strings.Cut(strings.ToLower(p.title), "|")
	if slices.Contains(challengeTitles, strings.Trim(title, ".…! ")) && p.size < brief/2 {
		return fmt.Sprintf("its title is %q", p.title)
	}
	mark := firstFound(p.source, challengeMarks)
	if mark == "" && !p.password && (status == http.StatusForbidden || status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable) {
		mark = firstFound(p.source, captchaMarks)
	}
	if mark == "" && !p.password && p.size < scant/2 {
		mark = firstFound(p.source, captchaMarks[:3])
	}
	return only(mark != "" && !strings.Contains(p.text, mark), "it runs a bot check ("+mark+")")
}

// wallInWords looks for a demand where a wall would put it: where the text
// breaks off, or in a gate laid over it.
func wallInWords(text, gateText string) (Verdict, string) {
	size := markdown.Size(text[:min(len(text), 8*teaser)])
	var lines []line
	ending, after := sentences(text[max(0, len(text)-4*brief):]), 0
	for i := len(ending) - 1; i >= 0 && after < gateLength; i-- {
		// Far from the end, or after a long text, only a sentence that opens with the demand counts.
		lines = append(lines, line{ending[i], size >= teaser || size >= enough*2 && after >= enough})
		after += markdown.Size(ending[i])
	}
	if size < teaser {
		for _, sentence := range sentences(gateText) {
			lines = append(lines, line{text: sentence})
		}
	}
	for _, l := range lines {
		if verdict, words := l.demand(size); verdict != "" {
			return verdict, fmt.Sprintf("it says %q", words)
		}
	}
	return "", ""
}

// gateLength is the most text, such as offers and buttons, that follows a wall's demand.
const gateLength = 700

func sentences(text string) []string {
	for _, stop := range []string{". ", "! ", "? ", "。", "… "} {
		text = strings.ReplaceAll(text, stop, stop+"\n")
	}
	return strings.FieldsFunc(strings.ReplaceAll(strings.ToLower(text), "’", "'"), func(r rune) bool { return r == '\n' })
}

// line is a sentence, in lower case, that may be a wall's.
type line struct {
	text        string
	openingOnly bool
}

// demand passes over a long sentence, and words in quotes: those tell of walls,
// and are none. size is that of the page's whole text.
func (l line) demand(size int) (Verdict, string) {
	text := strings.Trim(l.text, " \t#*[")
	if markdown.Size(text) > enough || firstFound(text, asideWords) != "" {
		return "", ""
	}
	for _, d := range demands() {
		at := d.pattern.FindStringIndex(text)
		if at == nil || d.verdict == Challenge && size >= brief {
			continue
		}
		before, _ := utf8.DecodeLastRuneInString(text[:at[0]])
		opens := at[0] == 0 || text[:at[0]] == "please " || strings.HasPrefix(text, "this ") && at[0] < 20
		// A help page says "sign in to see your orders"; a wall speaks of the page itself.
		ofThisPage := d.verdict != AuthRequired || size < enough*2 || !isASCII(text[at[0]:at[1]]) || firstFound(text, selfWords) != ""
		if ofThisPage && (opens || !l.openingOnly) && !strings.ContainsRune("\"'“‘「`", before) {
			return d.verdict, text[at[0]:at[1]]
		}
	}
	return "", ""
}

func isASCII(text string) bool { return len(text) == utf8.RuneCountInString(text) }

// isLoginTitle accepts "Sign in to Acme" and "Acme – Log in", but not "How to log in safely".
func isLoginTitle(title string) bool {
	for part := range strings.FieldsFuncSeq(strings.ToLower(title), func(r rune) bool { return strings.ContainsRune("|–—·:•", r) }) {
		for piece := range strings.SplitSeq(part, " - ") {
			piece = strings.TrimSpace(piece)
			for _, name := range loginNames {
				if piece == name || strings.HasPrefix(piece, name+" to ") || strings.HasPrefix(piece, name+" or ") || strings.HasSuffix(piece, " "+name) && strings.Count(piece, " ") <= 2 {
					return true
				}
			}
		}
	}
	return false
}

func declaresPaid(data string) bool {
	_, rest, found := strings.Cut(data, `"isAccessibleForFree"`)
	rest = strings.TrimLeft(rest, " \t\r\n:\"")
	return found && strings.EqualFold(rest[:min(len(rest), len("false"))], "false")
}

// divertedToLogin reports whether the request ended at a login address that was not asked for.
func (c *climb) divertedToLogin(final string) bool {
	u, err := url.Parse(final)
	return err == nil && c.url != nil && isLoginAddress(u) && !isLoginAddress(c.url)
}

func isLoginAddress(u *url.URL) bool {
	label, _, _ := strings.Cut(u.Hostname(), ".")
	parts := strings.FieldsFunc(strings.ToLower(label+"/"+u.Path), func(r rune) bool { return r == '/' || r == '.' })
	return slices.ContainsFunc(parts, func(part string) bool {
		return slices.Contains(loginNames, part) || slices.Contains([]string{"sso", "authorize", "authwall", "wp-login", "servicelogin"}, part)
	})
}
