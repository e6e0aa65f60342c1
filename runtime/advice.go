package runtime

import (
	"slices"
	"strings"

	"bexec/internal/suggest"
	"bexec/runtime/stdlib"
)

// moduleAdvice says what to write in place of a module that bexec lacks.
func moduleAdvice(name string) string {
	top, _, _ := strings.Cut(name, ".")
	if name == "html.parser" {
		top = "bs4"
	}
	switch top {
	case "requests", "httpx", "aiohttp", "urllib3", "http", "curl_cffi":
		return "call http_get(url) or http_request(url, method=, json=), which need no import"
	case "bs4", "lxml", "selectolax", "parsel", "html5lib":
		return "call parse_html(html), or extract(selector, fields) on the open page"
	case "playwright", "selenium", "pyppeteer":
		return "the browser is already connected: call goto_url, click, fill and js; bexec help lists the helpers"
	case "asyncio", "threading", "multiprocessing", "queue":
		return "call parallel_map(fn, items), or use concurrent.futures.ThreadPoolExecutor"
	case "subprocess", "socket", "ctypes":
		return "scripts cannot start programs or open sockets: do that in the shell, and pass the result as an argument or a file"
	case "pandas", "numpy", "openpyxl":
		return "keep rows as a list of dicts, and write them with csv.DictWriter or json.dump"
	case "dataclasses", "enum", "abc", "pydantic":
		return "use a dict or collections.namedtuple"
	case "pyotp":
		return "store the seed with bexec secrets set --totp, and call totp(name)"
	case "ssl":
		return "certificates are checked against the system's; --ignore-https-errors accepts any"
	case "decimal", "fractions":
		return "count in whole cents, or round(x, 2)"
	case "heapq", "bisect":
		return "use sorted(items, key=…)[:n]"
	case "contextlib":
		return "use try with except or finally"
	case "tempfile", "shutil":
		return "use pathlib.Path; outputs_dir() is a folder for the session's files"
	case "argparse":
		return "read sys.argv"
	case "logging":
		return "call print(…, file=sys.stderr)"
	}
	if guess := suggest.DidYouMean(name, stdlib.Names()); guess != "" {
		return guess
	}
	return "a module is a .py or .star file beside the script or in your helpers folder, or one of: " + strings.Join(stdlib.Names(), ", ")
}

// nameAdvice says what to write in place of an undefined name that people often use, or "".
func nameAdvice(name string) string {
	switch name {
	case "true", "false":
		return "write " + strings.ToUpper(name[:1]) + name[1:]
	case "null", "undefined", "nil":
		return "write None"
	case "document", "window", "console":
		return `that is JavaScript: run it in the page with js("…")`
	case "page", "browser", "driver":
		return "the helpers are plain functions: goto_url(url), click(target), js(code)"
	case "eval", "exec", "compile":
		return "parse data with json.loads, and import code from a file"
	case "locals":
		return "pass the variables by name, in a dict"
	case "bytearray", "memoryview":
		return `collect bytes in a list, and join them with b"".join(parts)`
	case "complex":
		return "keep the real and imaginary parts in two floats"
	case "super", "property", "staticmethod", "classmethod", "self":
		return "classes are not supported: use a dict and plain functions"
	case "load":
		return `load takes string literals, at the top of the file: load("lib.star", "name")`
	case "requests", "BeautifulSoup":
		return moduleAdvice(strings.Replace(name, "BeautifulSoup", "bs4", 1))
	}
	if slices.Contains(stdlib.Names(), name) {
		return "add import " + name
	}
	return ""
}
