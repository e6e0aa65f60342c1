// Reads what a page says of whether its user is signed in.

var signInWords = /(log|sign)[\s-]?(in|on)|try again|retry|anmelden|einloggen|se connecter|connexion|iniciar sesión|entrar|accedi|inloggen|ログイン|登录|로그인|войти/i;

var signWords = {
  signOut: /\b(log|sign)[\s_-]?(out|off)\b|abmelden|ausloggen|déconne|cerrar sesión|\bsair\b|\besci\b|uitloggen|ログアウト|退出登录|로그아웃|выйти/i,
  signIn: new RegExp(String.raw`^\W*((back|go|return) to )?(${signInWords.source})(\W*$|\s*(\/|or\b|again|to\b|here))`, "i"),
  refusal: new RegExp(
    [
      String.raw`(wrong|incorrect|invalid|bad|unknown|expired)\s+(\S+\s+){0,3}(password|credential|user|e-?mail|code|login|token|otp)`,
      String.raw`(password|credentials?|username|e-?mail|code)\s+(\S+\s+){0,4}(wrong|incorrect|invalid|not (valid|correct|match|recogni[sz]ed|found))`,
      String.raw`(login|log.in|sign.?in|authentication|verification)\s+(has\s+)?(failed|error|unsuccessful)`,
      String.raw`account\s+(\S+\s+){0,3}(locked|suspended|disabled|blocked|deactivated)|too many (\S+ )?(attempts|tries|requests)|access denied`,
      String.raw`(n't|not|unable to) (log|sign) (you )?in|not (logged|signed) in|(no|n't find (your|an?)) (such )?(account|user)`,
    ].join("|"),
    "i",
  ),
  trouble: /error|fail|invalid|wrong|incorrect|sorry|oops|nope|denied|unauthori|forbidden|unavailable|maintenance|locked|try again|could ?n.?t|unable|not (right|accepted)|falsch|fehl|ungültig|erreur|échec|inválid|errat|неверн|ошибк|错误|失败|失敗|실패/i,
  challenge: new RegExp(
    [
      String.raw`captcha|not a robot|(you are|you're) (a )?human|security (question|key|check)|two.?(factor|step) (verification|authentication) (is )?required`,
      String.raw`check your (e-?mail|inbox|phone|device)|(sent|e-?mailed|texted) (you )?an? (\S+ ){0,2}(link|code|e-?mail|notification|message)`,
      String.raw`approve (the|this|your)|waiting for approval|(verify|confirm) (your (e-?mail|identity|device|account)|(that )?it.s you)|verification (is )?required`,
      String.raw`password (has )?expired|must (change|reset)|(accept|agree to) (the|our) (\S+ )?terms`,
    ].join("|"),
    "i",
  ),
  busy: /redirecting|being redirected|please wait|one moment|^\W*(signing|logging) (you )?in\W*$|(loading|checking|verifying)\s*(…|\.\.\.)/i,
  signedIn: /(signed|logged) in\b|(login|sign.?in) (was )?success|^\s*dashboard\s*$/im,
  greeting: /\b(welcome|hello|hi|hey)\b/i,
};

/**
 * The first line that matches, cut to a length fit for a message.
 * @param {string[]} lines
 * @param {RegExp} pattern
 */
function lineWith(lines, pattern) {
  return clip(lines.find((line) => pattern.test(line)) ?? "", 200);
}

/**
 * Whether the control's name asks to sign in. Names are slow to work out, and most links are plain text that does not.
 * @param {Element} el
 */
function offersSignIn(el) {
  const text = squeeze(el.textContent ?? "");
  const plain = text !== "" && !fits(el, "[aria-label], [aria-labelledby], :has(:not(span, code, em, b, strong), [aria-label], [aria-hidden])") && !shadowOf(el);
  return (!plain || signInWords.test(text)) && signWords.signIn.test(nameOf(el));
}

/** A short digest of each entry of web storage, by name. */
function storageDigests() {
  /** @type {string[]} */
  const digests = [];
  try {
    for (const [name, value] of [...Object.entries(localStorage), ...Object.entries(sessionStorage)].slice(0, 500)) {
      let hash = 0;
      for (const char of String(value).slice(0, 4096)) hash = (Math.imul(hash, 31) + char.charCodeAt(0)) | 0;
      digests.push(`${clip(name, 100)}=${hash}`);
    }
  } catch {
    // A sandboxed or blank document has no storage.
  }
  return digests.sort();
}

/**
 * The login fields of this document, and its signs of success and failure.
 * @param {LoginSelectors & {user: string, successText: string}} asked
 */
function surveyLogin(asked) {
  const controls = new LoginControls();
  const text = document.body ? visibleText(document.body) : "";
  const folded = foldCase(squeeze(text));
  const shown = (/** @type {string} */ selector) => deepMatches(selector).filter(isVisible).map((el) => squeeze(visibleText(el))).filter(Boolean);
  const alerts = shown('[role=alert], [class*="error" i], [id*="error" i], [class*="danger" i], [class*="flash" i]').filter((line) => line.length < 300);
  // A long page says all sorts of things; only what it stresses counts.
  const stressed = [...alerts, ...(text.length < 600 ? text.split("\n").map(squeeze) : shown("h1, h2"))];
  // A question, such as "Can't sign in?", states nothing.
  const lines = stressed.map((line) => clip(line, 600).replace(/[^.!?]*\?/g, "").trim());
  const leaves = (/** @type {Element} */ el) =>
    signWords.signOut.test(`${clip(el.textContent ?? "", 80)} ${["aria-label", "href", "value"].map((name) => el.getAttribute(name)).join(" ")}`);
  const exits = controls.all.filter((el) => !fits(el, "input:not([type=submit], [type=button])") && leaves(el));
  const showsUser = asked.user !== "" && folded.split(/[\s,!:;()<>"]+/).some((word) => word.replace(/\.$/, "") === foldCase(asked.user));
  return {
    ...loginFields(controls, asked),
    signIn: loginNumber(controls.buttons.find(offersSignIn)),
    signOut: exits.some(isOffered),
    hiddenSignOut: exits.length > 0,
    otherFields: controls.isSparse && controls.inputs.some((el) => !controls.isAside(el)),
    bare: controls.offered.length === 0,
    alert: clip(alerts[0] ?? "", 200),
    refusal: lineWith(lines, signWords.refusal),
    trouble: lineWith(lines, signWords.trouble),
    challenge: lineWith(lines, signWords.challenge),
    codeIsSent: /\b(sent|e-?mailed|texted)\b/i.test(text) && !/authenticat\w* app|authenticator|totp/i.test(text),
    captcha: deepMatches('iframe:is([src*="captcha" i], [src*="turnstile" i], [title*="captcha" i]):not([src*="size=invisible"])').some(isOffered),
    busy: document.readyState === "loading" || lineWith(lines, signWords.busy) !== "",
    showsUser,
    greets: signWords.greeting.test(text),
    saysSignedIn: lines.some((line) => signWords.signedIn.test(line)) || (showsUser && signWords.greeting.test(text)),
    showsSuccessText: asked.successText !== "" && folded.includes(foldCase(squeeze(asked.successText))),
    storage: storageDigests(),
  };
}
