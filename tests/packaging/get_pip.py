"""Does for ansible-test what get-pip.py does, with the pip that Python ships and the configured package index."""

import ensurepip
import os
import subprocess
import sys
from pathlib import Path

# Debian keeps the wheel outside the standard library.
folders = [Path(ensurepip.__file__).parent / "_bundled", Path("/usr/share/python-wheels")]
wheel = next(path for folder in folders for path in folder.glob("pip-*.whl"))
wanted = [word for word in sys.argv[1:] if word not in ("--no-setuptools", "--no-wheel")]
command = [sys.executable, "-m", "pip", "install", "--quiet", "--ignore-installed", "--no-compile", *wanted]
sys.exit(subprocess.call(command, env={**os.environ, "PYTHONPATH": str(wheel)}))
