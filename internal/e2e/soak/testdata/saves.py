# Saves the session again and again. Cookie and storage carry one number, which a mixed file would not.
import sys

site, first = sys.argv[1], int(sys.argv[2])
goto_url(f"{site}/plain?who=saver")
for n in range(first, first + 12):
    js(f"document.cookie = 'n={n}'; localStorage.n = '{n}'; localStorage.filler = 'x'.repeat(1e6); 0")
    save_state("state.json")
    print("saved", n)
