"""The source audit: does each claim of an answer point to a source? It does not open the sources."""

import re

from _sites.errors import failure
from _sites.options import number
from _sites.text import matches

ADDRESS = r"https?://\S+"
ABSENCE = r"\bno (official|public|known|evidence|record|such)\b|\b(not|n't) (exist|find|found|available|documented)\b|없습니다|없다|不存在|存在しない|ありません"


def terms(options):
    """Returns what the options demand of the answer, or None."""
    ratio = number("--source-audit-ratio", options.get("source_audit_ratio"), least=0, most=1, kind=float)
    if not options.get("require_source_audit") and ratio is None:
        return None
    return {"ratio": 1 if ratio is None else ratio, "scope": options.get("source_audit_scope"), "date": options.get("source_audit_date")}


def is_claim(paragraph):
    """A claim is a paragraph, list item or table row that says something beyond its links."""
    text = re.sub(ADDRESS, "", paragraph["text"])
    for link in paragraph["links"]:
        text = text.replace(link, "", 1)
    long_enough = len(text.split()) >= 3 or len(re.findall("[\u3040-\u9fff\uac00-\ud7a3]", text)) >= 6
    return long_enough and not paragraph["text"].endswith((":", "?", "：", "？"))


def enforce(record, terms):
    """Returns the audit's figures, or raises if the answer falls short."""
    claims = [paragraph for paragraph in record["paragraphs"] if is_claim(paragraph)]
    unsourced = [claim["text"] for claim in claims if not claim["links"] and not matches(ADDRESS, claim["text"])]
    absences = [claim["text"] for claim in claims if matches(ABSENCE, claim["text"])]
    cites = record["sources"] or matches(ADDRESS, record["answerText"])
    ratio = (len(claims) - len(unsourced)) / len(claims) if claims else float(bool(cites))
    problem = None
    if ratio < terms["ratio"]:
        problem = f"{len(unsourced)} of {len(claims)} claims cite no source, such as {unsourced[0][:120]!r}" if claims else "the answer cites no source"
    elif absences and not (terms["scope"] and terms["date"]):
        problem = f"{absences[0][:120]!r} says that something is absent, which needs --source-audit-scope and --source-audit-date"
    if problem:
        raise failure(RuntimeError, "source-audit.failed", problem, f"`bexec web-ai sessions show {record['sessionId']}` has the answer")
    return {"claims": len(claims), "unsourced": unsourced, "ratio": ratio, "scope": terms["scope"], "date": terms["date"]}
