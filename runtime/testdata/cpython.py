"""Runs each script of the JSON list on standard input, and prints the list of their outputs."""
import contextlib
import io
import json
import os
import sys
import tempfile
import warnings

warnings.simplefilter("ignore")
outputs = []
for source in json.load(sys.stdin):
    out = io.StringIO()
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(out):
        os.chdir(folder)
        try:
            exec(compile(source, "case.py", "exec"), {"__name__": "__main__"})
        except Exception as e:
            print(f"raised {type(e).__name__}: {e}")
        os.chdir("/")
    outputs.append(out.getvalue())
json.dump(outputs, sys.stdout)
