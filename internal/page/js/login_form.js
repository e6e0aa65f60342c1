// Finds the fields of a login form. It reports what it sees; Go decides what to do.

/** @typedef {{username: string, password: string, submit: string}} LoginSelectors */

var loginWords = {
  user: /user|login|e-?mail|identifier|account|phone|mobile/i,
  code: /\b(t?otp|otc|2fa|mfa|tfa)|t?otp\b|one.?time.?(code|pass|pin)|two.?(factor|step)|verif\w*.?code|auth\w*.?code|authenticator|security.?code|passcode|\bdigit\b/i,
  looseCode: /\b(code|token|pin)\b/i,
  otherCode: /promo|coupon|discount|voucher|gift|zip|post(al)?.?code|referr|invit|search|countr|captcha|cvv|cvc|card|api|backup|recovery/i,
  otherForm: /search|subscribe|newsletter/i,
  signUp: /sign.?up|register|create (\w+ )?account|join\b|(change|update|reset|set|new) password/i,
  send: /\b(log|sign).?(in|on)\b|continue|next|submit|verify|confirm|anmelden|weiter|connexion|connecter|entrar|iniciar|accedi|ログイン|登录|로그인|войти/i,
  notSend: /\b(with|using|via)\b(?! (your )?(e-?mail|password)\s*$)|forgot|show|hide|cancel|resend|back\b|help|another|passkey|sso\b|out\b/i,
};

/**
 * Whether a person could use the control: not a decoy that is placed where nobody looks.
 * @param {Element} el
 */
function isOffered(el) {
  if (!isVisible(el) || closestFlat(el, "[inert]") || fits(el, '[aria-hidden="true"]')) return false;
  const box = el.getBoundingClientRect();
  const decoy = fits(el, '[tabindex="-1"]') && !el.checkVisibility({ opacityProperty: true });
  return !decoy && box.width > 3 && box.height > 3 && box.right + scrollX > 0 && box.bottom + scrollY > 0;
}

/**
 * @param {string} selector
 * @returns {Element[]} the matches, in shadow roots too
 */
function deepMatches(selector) {
  return hasShadows(document) ? elementsBelow(document).filter((el) => fits(el, selector)) : [...document.querySelectorAll(selector)];
}

/** @param {Element} el */
function fieldClues(el) {
  const attributes = ["name", "id", "autocomplete", "placeholder"].map((name) => el.getAttribute(name) ?? "");
  return [...attributes, nameOf(el)].join(" ").replace(/_|(?<=[a-z])(?=[A-Z][a-z])/g, " ");
}

/** The controls of a document that a login could use, in document order. */
class LoginControls {
  constructor() {
    this.all = deepMatches("input, button, a, [role=button], [role=link], [role=menuitem]");
    this.offered = this.all.filter(isOffered);
    this.inputs = this.offered
      .filter((el) => el instanceof HTMLInputElement)
      .filter((el) => /^(text|email|tel|number|password)$/.test(el.type) && !el.readOnly && isEnabled(el));
    this.buttons = this.offered.filter((el) => !(el instanceof HTMLInputElement) || /^(submit|button|image)$/.test(el.type));
    /** A step of a login has few links and buttons; the site behind it has many. */
    this.isSparse = this.buttons.length < 12;
  }

  /** The form of a control, or null for one that stands by itself. @param {Element} el */
  formOf(el) {
    return (el instanceof HTMLInputElement || el instanceof HTMLButtonElement ? el.form : null) ?? closestFlat(el, "form");
  }

  /**
   * @template {Element} T
   * @param {T[]} list
   * @param {Element} field
   */
  beside(list, field) {
    return list.filter((el) => this.formOf(el) === this.formOf(field));
  }

  /** The button that sends a field. @param {Element} field */
  senderOf(field) {
    const place = this.all.indexOf(field);
    const later = this.buttons.filter((el) => this.all.indexOf(el) > place && !loginWords.notSend.test(nameOf(el)));
    const own = this.beside(later, field).filter((el) => !fits(el, "a[href]:not([href^='#'], [href^='javascript:'])"));
    const submits = this.formOf(field) ? own.filter((el) => /^(submit|image)$/.test(Reflect.get(el, "type"))) : [];
    const named = (/** @type {Element} */ el) => loginWords.send.test(nameOf(el));
    return submits.find(named) ?? own.find(named) ?? submits[0] ?? own.find((el) => loginWords.signUp.test(nameOf(el)));
  }

  /** Whether the field's form makes an account or changes a password. @param {Element} field */
  isForSignUp(field) {
    const sender = this.senderOf(field);
    const label = sender ? nameOf(sender) : "";
    const passwords = this.beside(this.inputs, field).filter((el) => el.type === "password" && !this.isCode(el));
    return (loginWords.signUp.test(label) && !loginWords.send.test(label)) || (passwords.length > 1 && !!this.formOf(field));
  }

  /** @param {HTMLInputElement} input */
  isCode(input) {
    const clues = fieldClues(input);
    if (input.autocomplete === "one-time-code") return true;
    if (loginWords.otherCode.test(clues) || input.type === "email") return false;
    const alone = input.type !== "password" && this.inputs.length === 1 && this.isSparse;
    return loginWords.code.test(clues) || (alone && (loginWords.looseCode.test(clues) || input.maxLength === 6 || /\bapp\b/i.test(clues)));
  }

  /** One field for a whole code, or a box for each digit. */
  code() {
    const boxes = this.inputs.filter((el) => el.maxLength === 1);
    if (boxes.length >= 4 && boxes.length <= 10) return boxes;
    const fields = this.inputs.filter((el) => this.isCode(el));
    return fields.length >= 4 && fields.length <= 10 ? fields : fields.slice(0, 1);
  }

  password() {
    const code = this.code();
    const fields = this.inputs.filter((el) => el.type === "password" && !code.includes(el) && !this.isForSignUp(el));
    return fields.find((el) => el.autocomplete !== "new-password") ?? fields[0];
  }

  /** Whether the field is for a search or a newsletter. @param {Element} field */
  isAside(field) {
    const sender = this.formOf(field)?.querySelector("button, [type=submit]");
    return loginWords.otherForm.test(`${fieldClues(field)} ${sender ? nameOf(sender) : ""}`) || !!closestFlat(field, "search, [role=search], footer");
  }

  /** @param {Element | undefined} password */
  username(password) {
    const code = this.code();
    const texts = this.inputs.filter((el) => el.type !== "password" && !code.includes(el) && !this.isAside(el));
    const fields = password
      ? this.beside(texts, password).filter((el) => this.all.indexOf(el) < this.all.indexOf(password)).reverse()
      : texts.filter((el) => !this.isForSignUp(el) && this.beside(texts, el).length === 1);
    const named = fields.find((el) => el.autocomplete.includes("username")) ?? fields.find((el) => el.type === "email" || loginWords.user.test(fieldClues(el)));
    const only = this.inputs.length === 1 && fields[0] && this.senderOf(fields[0]);
    return named ?? (password || (only && loginWords.send.test(nameOf(only))) ? fields[0] : undefined);
  }
}

/**
 * The login fields of this document, as element numbers; 0 where there is none.
 * @param {LoginControls} controls
 * @param {LoginSelectors} selectors
 */
function loginFields(controls, selectors) {
  const pick = (/** @type {string} */ selector) => deepMatches(selector).find((el) => isOffered(el) && !fits(el, "[readonly]"));
  const password = selectors.password ? pick(selectors.password) : controls.password();
  const username = selectors.username ? pick(selectors.username) : controls.username(password);
  const code = controls.code().filter((el) => el !== password && el !== username);
  const last = password ?? code.at(-1) ?? username;
  const submit = (selectors.submit && pick(selectors.submit)) || (last && controls.senderOf(last));
  const form = last && controls.formOf(last);
  const action = URL.parse(form?.getAttribute("action") || location.href, document.baseURI)?.href ?? "";
  return { username: loginNumber(username), password: loginNumber(password), code: code.map(loginNumber), submit: loginNumber(submit), action };
}

/** @param {Element | undefined} el */
function loginNumber(el) {
  return el ? mention(el).id : 0;
}

/** @param {HTMLInputElement} field */
function selectLoginField(field) {
  field.focus();
  field.select();
  return field.matches(":focus");
}
