import pytest

from tests.standins import release
from tests.standins.operators import development_tools


@pytest.fixture(scope="session")
def toolkits(tmp_path_factory):
    """Releases that have msopgen, msopst and the debuggers."""
    folder = tmp_path_factory.mktemp("toolkits")
    for version in ("8.1.RC1", "9.0.0"):
        release(folder, version, components=("toolkit",), extra_files=development_tools())
    return folder


@pytest.fixture
def provision(play, toolkits):
    """Runs site.yml."""

    def run(hosts, **options):
        defaults = {"cann_toolkit_source": toolkits, "cann_toolkit_components": ["toolkit"]}
        return play(hosts, **defaults | {"cann_toolkit_version": "9.0.0"} | options)

    return run
