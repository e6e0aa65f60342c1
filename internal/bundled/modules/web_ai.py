"""Asks ChatGPT, Gemini or Grok in the user's own browser. See docs/web-ai.md.

The options are the flags of `bexec web-ai`, with _ for -. A session is an id, or a result that holds one.
"""

import itertools
import time

import _host
from _chat import checks, conversation as _conversation, observing, packing, planning, projects, sending, stopping, store, uploads, waiting, zips
from _chat.vendors import table
from _sites.errors import bad_input, partial_of
from _sites.options import duration, listed, number, one_of

status, doctor = checks.status, checks.doctor
snapshot, observe_bundle, observe_actions = observing.site_snapshot, observing.observe_bundle, observing.observe_actions


def _waiting(session, vendor, options):
    for name in options:
        one_of("option", name, planning.WAIT_OPTIONS)
    return store.chosen(session, vendor)


def render(prompt=None, **options):
    """Returns the text that send would type, after a first line that holds the session's id."""
    planned = planning.plan({**options, "prompt": prompt})
    return {"ok": True, "vendor": planned.site["id"], "text": planned.text, **planned.choice}


def context_dry_run(prompt=None, full=False, **options):
    """Returns what would be packed and what not. With full, also the package's text."""
    planning.site_for(options)
    packed = packing.package(options, zipped=False)
    if not packed:
        raise bad_input("no files are named", "give --context-from-files GLOB or --context-file FILE")
    problem = packed.problem and ": ".join(packed.problem)
    return {"ok": True, **packing.summary(packed), "problem": problem, **({"text": packed.text} if full else {})}


def context_render(prompt=None, **options):
    """Returns the prompt and its package, as the site would get them."""
    planned = planning.plan({**options, "prompt": prompt})
    packed = planned.packed
    return {"ok": True, "text": planned.text + ("\n\n" + packed.text if packed and packed.transport == "upload" else "")}


def send(prompt=None, **options):
    """Sends a prompt, once, and returns its session without waiting for the answer."""
    return store.public(sending.send({**options, "prompt": prompt}))


def work_send(prompt=None, power=None, **options):
    """Starts a task in ChatGPT's Work, with a power from 1 to 6."""
    if power is None:
        raise bad_input("Work needs a power", "give --power, from 1 to 6")
    return send(prompt, power=power, **options)


def poll(session=None, vendor=None, **options):
    """Waits for a session's whole answer, and returns the session with its answerText."""
    return waiting.poll(_waiting(session, vendor, options), options)


def query(prompt=None, follow_up=None, **options):
    """Sends a prompt and then each follow-up, and returns the last answer. "turns" holds them all."""
    later, options = listed(follow_up), {**options, "prompt": prompt}
    if later and (options.get("research") or "deep-research" in listed(options.get("tool"))):
        raise bad_input("--follow-up cannot go with deep research", "ask afterwards with --session ID")
    if not all(text.strip() for text in later):
        raise bad_input("a follow-up is empty", "give each --follow-up a text, or leave it out")
    common = {name: options[name] for name in (*planning.WAIT_OPTIONS, "deadline") if name in options}
    turns = []
    # The turns are held until the last is answered, so a query that is run again takes up where it broke off.
    for text in [None, *later]:
        record = sending.send({**common, "prompt": text, "session": turns[-1]} if turns else options, later)
        _host.notice(f"web-ai session {record['sessionId']}")
        turns.append(waiting.poll(record, common))
    if not later:
        return turns[0]
    for turn in turns:
        store.update(store.get(turn), held=False)
    return {**turns[-1], "turns": turns}


def watch(session=None, report=print, vendor=None, interval=15, max_iterations=None, once=False, **options):
    """Polls, and calls report with an event at the start, at each interval and at the end."""
    every, most = duration("--interval", interval), 1 if once else number("--max-iterations", max_iterations)
    record = _waiting(session, vendor, options)
    ticks, due = 0, 0

    def tell(event, **more):
        report({"type": "watch." + event, "sessionId": record["sessionId"], "status": record["status"], "at": store.stamp(), **more})

    def tick(state):
        nonlocal ticks, due
        if time.monotonic() >= due:
            ticks, due = ticks + 1, time.monotonic() + every
            tell("tick", busy=state["busy"], chars=state["chars"])
        return ticks == most

    tell("start")
    try:
        result = waiting.poll(record, options, tick)
    except Exception as error:
        tell("timeout" if record["status"] == "timeout" and isinstance(error, TimeoutError) else "error", error=str(error), **partial_of(error))
        raise
    if result["status"] == "complete":
        tell("complete", answerText=result["answerText"])
    return result


def stop(session=None, vendor=None):
    """Stops an answer, which is then only returned as partialText. One that has ended is left as it is."""
    record = store.chosen(session, vendor)
    if record["status"] in store.WAITING:
        stopping.stop(table(record["vendor"]), record)
    return store.public(record)


def sessions(vendor=None, status=None, limit=None):
    """Lists the stored sessions, newest first."""
    found = store.newest_first(vendor, status)
    keys = ("sessionId", "vendor", "status", "createdAt", "conversationUrl", "prompt")
    return [{key: record[key] for key in keys} for record in itertools.islice(found, number("--limit", limit))]


def show(session=None):
    """Returns a stored session, without looking at the site."""
    return store.public(store.get(session))


def resume(session=None, **options):
    """The same as poll, for a session that must be named."""
    return poll(store.get(session), **options)


def reattach(session=None, navigate=True):
    """Makes a session's conversation the current tab, reopening it if need be."""
    record = store.get(session)
    _conversation.attach(table(record["vendor"]), record)
    return store.public(record)


def prune(older_than="30d", status=None):
    """Deletes old sessions with their files, and returns their ids. One that is within its deadline stays unless its status is named."""
    before, removed = time.time() - duration("--older-than", older_than), []
    for record in store.newest_first(status=status):
        awaited = not status and store.in_use(record) and store.seconds_of(record["deadlineAt"]) > time.time()
        if store.seconds_of(record["createdAt"]) <= before and not awaited:
            _host.remove_record(record["sessionId"])
            removed.append(record["sessionId"])
    return removed


def code(prompt=None, conversation=None, output_zip=None, multi_zip=False, output_dir=None, **options):
    """Has ChatGPT build a project, and saves its zip. "artifacts" lists what was saved."""
    site = planning.site_for(options)
    to = zips.destination(site, output_zip, multi_zip, output_dir, options.get("overwrite"))
    if conversation:
        options["url"] = zips.conversation_url(site, conversation)
    result = query(prompt, contract=zips.contract(multi_zip), **options)
    return {**result, "artifacts": waiting.naming(result, lambda: zips.extract(site, _address(result), to, result["sessionId"]))}


def _address(record):
    if not record["conversationUrl"]:
        raise bad_input(f"session {record['sessionId']} has no conversation address", "name the conversation with --url")
    return record["conversationUrl"]


def code_extract(session=None, vendor=None, url=None, conversation=None, output_zip=None, multi_zip=False, output_dir=None, overwrite=False):
    """Saves the zips of a conversation, and sends nothing."""
    record = store.chosen(session, vendor) if session else None
    site = table(record["vendor"] if record else vendor)
    to = zips.destination(site, output_zip, multi_zip, output_dir, overwrite)
    url = zips.conversation_url(site, conversation or url or record and _address(record))
    return {"ok": True, "conversationUrl": url, "artifacts": zips.extract(site, url, to)}


def project_sources(chatgpt_url=None, file=None, dry_run=False, vendor=None):
    """Adds any files to a ChatGPT project, and returns the names of its sources. A dry run only checks the arguments."""
    site, paths = projects.site_of(vendor, chatgpt_url), uploads.checked(file)
    if dry_run:
        return {"ok": True, "url": chatgpt_url, "wouldAdd": paths}
    return {"ok": True, "url": chatgpt_url, "sources": projects.sources(site, chatgpt_url, paths), "added": paths}
