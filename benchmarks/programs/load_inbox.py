"""Usage: load_inbox.py AGENTS LOADS. Starts the page, prints its inbox that many times, and stops the page."""

import subprocess
import sys
from urllib.request import urlopen

agents, loads = sys.argv[1], int(sys.argv[2])
with subprocess.Popen([sys.executable, agents, "serve"], stdout=subprocess.PIPE, text=True) as page:
    try:
        assert page.stdout
        link = page.stdout.readline().strip()
        urlopen(f"{link}document.css").close()  # Once it answers, it is also ready to be stopped.
        for _ in range(loads):
            with urlopen(link) as reply:
                print(reply.read().decode())
    finally:
        page.terminate()
