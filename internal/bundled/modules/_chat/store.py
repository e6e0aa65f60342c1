"""The stored sessions. One is a prompt, where it was sent, and what came of it."""

import time
from datetime import UTC, datetime

import _host
from _chat import vendors
from _sites.errors import bad_input, failure
from _sites.options import one_of

VERSION = 1
# "unconfirmed" is written before Send is pressed, so a crash leaves the truth behind.
WAITING = ("unconfirmed", "sent", "timeout")
STATUSES = (*WAITING, "complete", "stopped", "failed")
INTERNAL = ("version", "digest", "held", "ownsTab", "paragraphs", "wants", "researchStarted")
# For this long, a prompt that awaits its answer is not sent again.
PENDING_SECONDS = 6 * 3600
LIST_HINT = "`bexec web-ai sessions list` gives the ids"


def stamp(seconds=None):
    return datetime.fromtimestamp(time.time() if seconds is None else seconds, UTC).isoformat(timespec="milliseconds")


def seconds_of(text):
    return datetime.fromisoformat(text).timestamp()


def create(record):
    record = {"version": VERSION, "browserSession": _host.session_name(), "createdAt": stamp(), **record}
    _host.write_record(record)
    return record


def get(session):
    """Returns a record by its id, or by a result that holds the id."""
    if not session:
        raise bad_input("no session is named", LIST_HINT)
    session = session["sessionId"] if isinstance(session, dict) else str(session).strip()
    record = _host.read_record(session)
    if not record:
        raise failure(ValueError, "session.not-found", f"there is no web-ai session {session}", LIST_HINT)
    return record


def change(record, decide):
    """Applies decide(current record), a dict of changes or None, with other processes held off."""

    def locked():
        current = get(record)
        if changes := decide(current):
            current.update(changes, updatedAt=stamp())
            _host.write_record(current)
        record.update(current)

    _host.locked(record["sessionId"] + "/record", 600, locked)


def update(record, **changes):
    change(record, lambda current: changes)


def advance(record, status, **changes):
    """Changes the status, unless the session has ended meanwhile."""
    change(record, lambda current: current["status"] in WAITING and {"status": status, **changes})


def newest_first(vendor=None, status=None):
    """Yields the records, reading each only when it is wanted."""
    vendor = vendors.named(vendor)
    if status is not None:
        one_of("status", status, STATUSES)
    for session in reversed(_host.record_ids()):
        try:
            record = _host.read_record(session)
        except RuntimeError as error:
            _host.notice(f"skipped a web-ai session: {error}")
            continue
        if record and vendor in (None, record["vendor"]) and status in (None, record["status"]):
            yield record


def recent(vendor=None):
    """Yields the records whose prompts are not sent again."""
    for record in newest_first():
        if time.time() - seconds_of(record["createdAt"]) > PENDING_SECONDS:
            return
        if vendor in (None, record["vendor"]):
            yield record


def in_use(record):
    """Whether a session awaits its answer, or the answer to a follow-up."""
    return record["status"] in WAITING or record["status"] == "complete" and record["held"]


def chosen(session, vendor=None):
    """Returns the named session, or else the only one that is waiting."""
    vendor = vendors.named(vendor)
    if session:
        record = get(session)
        if vendor not in (None, record["vendor"]):
            raise failure(ValueError, "session.target-mismatch", f"{record['sessionId']} was sent to {record['vendor']}", "leave out --vendor")
        return record
    waiting = [r for r in recent(vendor) if r["status"] in WAITING and r["browserSession"] == _host.session_name()]
    if len(waiting) > 1:
        ids = ", ".join(record["sessionId"] for record in waiting)
        raise failure(ValueError, "session.target-ambiguous", f"{len(waiting)} sessions await an answer: {ids}", "name one with --session ID")
    if not waiting:
        raise failure(ValueError, "session.not-found", "no recent session awaits an answer", f"name one with --session ID; {LIST_HINT}")
    return waiting[0]


def public(record, **more):
    return {"ok": True, **{key: value for key, value in record.items() if key not in INTERNAL}, **more}
