"""The chat sites, and their tables."""

import _host
from _sites import tables
from _sites.errors import failure
from _sites.options import one_of


def named(vendor):
    """Returns the id of the vendor that an option names, or None."""
    return one_of("vendor", str(vendor).lower(), _host.vendors()) if vendor else None


def table(vendor=None):
    """Returns a vendor's table, as the user has changed it."""
    return tables.load(named(vendor) or "chatgpt", base="chat")


def unsupported(site, what):
    return failure(ValueError, "capability.unsupported", f"{what} is not available for {site['name']}", "use --vendor chatgpt")
