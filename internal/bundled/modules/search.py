"""`bexec search` for scripts. See docs/search.md."""

import _host
from _sites.options import number


def search(question, results=None, backend=None, endpoint=None, max_results=None, render="auto"):
    """Reads candidate pages and returns the report that `bexec search --json` prints.

    results is a provider's answer or a list of addresses. Without it, the configured provider is asked.
    """
    request = {"question": question, "backend": backend, "endpoint": endpoint, "render": render}
    if isinstance(results, (list, tuple)):
        results = [{"url": row} if isinstance(row, str) else row for row in results]
    if results is not None:
        request["results"] = results
    return _host.search({**request, "max_results": number("max_results", max_results, most=200)})
