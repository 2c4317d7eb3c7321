"""Headless Chromium, on local files only."""

import html
import json
import os
import re
import subprocess
import tempfile

FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
)


def chromium(page, *flags):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        command = ["chromium", *FLAGS, f"--user-data-dir={home}", *flags, page.as_uri()]
        env = {"PATH": os.environ["PATH"], "HOME": home}
        return subprocess.run(command, env=env, capture_output=True, text=True, check=True, timeout=120).stdout


def drive(page, script):
    """Runs the body of a function of `page` (the document) from a frame around it, so that its own policy holds."""
    frame = page.with_name("frame.html")
    frame.write_text(
        f"<iframe src='{page.name}' width=1400 height=900></iframe><output></output><script>"
        f"onload = () => {{ const result = ((page) => {{ {script} }})(frames[0].document);"
        "document.querySelector('output').textContent = JSON.stringify(result); };</script>"
    )
    dom = chromium(frame, "--allow-file-access-from-files", "--dump-dom")
    return json.loads(html.unescape(re.search(r"<output>(.*?)</output>", dom, re.S)[1]))
