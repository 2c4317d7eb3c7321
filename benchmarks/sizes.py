"""What large inputs cost."""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .bench import MIB, Bench, Row, one_task, within

SOURCINGS = 200


def controller_memory(bench: Bench) -> Iterator[Row]:
    peaks = []
    for size in (250_000_000, 2_500_000_000):
        bench.release(payload_bytes={"toolkit": size})
        with bench.hosts(1) as hosts:
            run, peak = bench.play.start(hosts), 0
            while not run.stats:
                peak = max(peak, _peak_bytes(run.pid))
                time.sleep(0.2)
            if run.wait().rc:
                raise RuntimeError(run.output)
        peaks.append(peak)
    small, large = (f"{peak // MIB} MiB" for peak in peaks)
    yield Row(
        "Controller's largest process, 2.5 GB package", large, f"250 MB package {small}", f"{peaks[1] / peaks[0]:.2f}x"
    )


def _peak_bytes(pid: int) -> int:
    with contextlib.suppress(OSError, TypeError):  # it has just ended
        own = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) << 10  # type: ignore[index]
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return max([own, *(_peak_bytes(int(child)) for child in children)])
    return 0


def large_tree(bench: Bench) -> Iterator[Row]:
    bench.release(files=50_000)
    with bench.hosts(1) as hosts:
        bench.seconds(hosts)
        plays = (one_task({"npuops.cann.cann_facts": {}}), "site.yml", one_task({"ping": {}}))
        facts, converge, limit = bench.medians(*(partial(bench.seconds, hosts, playbook) for playbook in plays))
    yield within("`cann_facts`, 100,000 files", facts, "a one-task play", limit)
    yield within("Nothing to do, 100,000 files", converge, "a one-task play", limit)


def many_packages(bench: Bench) -> Iterator[Row]:
    bench.release()
    converge = partial(bench.seconds, cann_custom_ops_packages=bench.operators(50))
    yield Row("First install with 50 operator packages", f"{bench.medians(bench.on_new_hosts(1, converge))[0]:.2f} s")
    with bench.hosts(1) as hosts:
        for count in (2, 50):
            bench.seconds(hosts, cann_custom_ops_packages=bench.operators(count))
            for shell in ("bash", "dash"):
                started = time.monotonic()
                hosts[0].run([shell, "-c", f"for n in $(seq {SOURCINGS}); do (. /etc/profile.d/cann.sh); done"])
                each = (time.monotonic() - started) / SOURCINGS
                yield Row(f"Source the script in {shell}, {count} packages", f"{each * 1000:.1f} ms")
        ours, limit = bench.medians(partial(converge, hosts), partial(bench.seconds, hosts, one_task({"ping": {}})))
    yield within("Nothing to do, 50 operator packages", ours, "a one-task play", limit)


def audit(bench: Bench) -> Iterator[Row]:
    bench.release(files=5000)
    with bench.hosts(8) as hosts:
        bench.seconds(hosts, cann_custom_ops_packages=bench.operators(3))
        examine = partial(bench.seconds, hosts, "playbooks/audit.yml", cann_report_dir=bench.folder / "report")
        ours, limit = bench.medians(examine, partial(bench.seconds, hosts, one_task({"ping": {}})))
    yield within("Audit 8 hosts", ours, "a one-task play", limit)


ALL = (controller_memory, large_tree, many_packages, audit)
