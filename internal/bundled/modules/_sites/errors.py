"""Errors with a code."""


def failure(kind, code, message, hint):
    """Returns an exception of that class, with a code that a program can test."""
    error = kind(f"{code}: {message}")
    error.code, error.hint = code, hint
    if kind is NeedsUserAction:
        error.user_prompt = f"{message}: {hint}"
    return error


def bad_input(message, hint):
    return failure(ValueError, "input.invalid", message, hint)


def sign_in_needed(site):
    return failure(
        NeedsUserAction, "provider.login-required", f"{site['name']} asks you to sign in",
        "sign in there in your own browser and use it with `bexec connect local`, or use --profile DIR --headed; then try again",
    )


def selector_missing(site, name, detail="matches nothing"):
    return failure(
        ElementError, "provider.selector-missing", f"{site['name']}'s selector {name!r} ({site['selectors'].get(name)}) {detail}",
        f"if the site has changed, set selectors.{name} in {site['file']}",
    )


def partial_of(error):
    """Returns the field for the part of an answer that an error carries, if it does."""
    return {"partialText": error.partial_text} if hasattr(error, "partial_text") else {}
