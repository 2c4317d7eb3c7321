"""The text of the files that carry the environment. docs/environment.md says how they behave."""

from __future__ import annotations

from shlex import quote

from .environment import HOME_MARK, RELEASE_LOCATIONS, Environment

MARKER = "NPUOPS_CANN_HOME"
OPT_OUT_FILE = ".npuops-cann-off"
_NOTICE = "# Written by npuops.cann for the prefix "

_MERGE = """\
# Ours first, then what was inherited, less any other CANN release and any link-time stub.
npuops_cann_merge() {{
    npuops_cann_list=$1
    npuops_cann_rest=$2:
    while [ -n "$npuops_cann_rest" ]; do
        npuops_cann_entry=${{npuops_cann_rest%%:*}}
        npuops_cann_rest=${{npuops_cann_rest#*:}}
        case :$npuops_cann_list: in *:"$npuops_cann_entry":* | *:"${{npuops_cann_entry%/}}":*) continue ;; esac
        case $npuops_cann_entry/ in
            / | {home}/devlib/* | {home}/*/devlib/* | {home}/*/stub/*{linked}) continue ;;
            {home}/*) ;;
            {root}/custom_ops/* | {root}/cann/* | */Ascend/cann/* | */cann-[0-9]*.[0-9]*.[0-9RT]*) continue ;;
            */ascend-toolkit/* | */nnal/atb/* | */nnal/asdsip/* | */Ascend/nnae/* | */Ascend/nnrt/*) continue ;;
            */cann/*) [ ! -e "${{npuops_cann_entry%%/cann/*}}/cann/set_env.sh" ] || continue ;;
        esac
        npuops_cann_list=${{npuops_cann_list:+$npuops_cann_list:}}$npuops_cann_entry
    done
}}
"""

_AS_START_UP_FILE = """\
# /etc/profile and /etc/bashrc name each file in $i. Read that way, this one may have to stand back.
if [ "${{i-}}" = {script} ] && [ -z "${{npuops_cann_script-}}" ] && [ -r {hook} ]; then
    . {hook}
    return 0
fi
"""

_HOOK = """\
# Start-up files source this. It sets CANN up in a new session, and leaves a subshell's release alone.
[ ! -e "${{HOME-}}/{opt_out}" ] || return 0
npuops_cann_script=
if [ -z "${{{marker}-}}" ]{account_overrides}; then
    npuops_cann_script={script}
elif [ "${{npuops_cann_seen_home-${{ASCEND_HOME_PATH-}}}}" = "${marker}" ]; then
    # /etc/profile resets PATH, su drops LD_LIBRARY_PATH, and a start-up file may bring in another release.
    npuops_cann_script={releases}/${{{marker}##*/}}.sh
    [ -r "$npuops_cann_script" ] || npuops_cann_script={script}
    case ":${{PATH-}}|:${{LD_LIBRARY_PATH-}}" in
        *":${marker}/"*"|"*":${marker}/"*)
            [ "${{npuops_cann_seen-{fingerprint}}}" != "{fingerprint}" ] || npuops_cann_script= ;;
    esac
fi
if [ -r "$npuops_cann_script" ]; then
    . "$npuops_cann_script"
    {after_sourcing}
fi
unset npuops_cann_script
"""
_FINGERPRINT = "${ASCEND_HOME_PATH-}:${LD_LIBRARY_PATH-}:${PYTHONPATH-}"

_EXEC = """\
npuops_cann_usage='usage: cann-exec [--release VERSION] COMMAND [ARGUMENT...]'
npuops_cann_release=
case ${{1-}} in
    -h | --help) echo "$npuops_cann_usage"; exit 0 ;;
    --release=*) npuops_cann_release=${{1#*=}}; shift ;;
    --release) npuops_cann_release=${{2-}}; shift; [ $# -eq 0 ] || shift ;;
esac
[ "${{1-}}" != -- ] || shift
[ $# -gt 0 ] || {{ echo "$npuops_cann_usage" >&2; exit 2; }}
case $npuops_cann_release in
    '') . {script} ;;
{choices}    *) printf 'cann-exec: release %s is not installed here. Choose from: %s\\n' \\
        "$npuops_cann_release" {versions} >&2; exit 2 ;;
esac
exec "$@"
"""


def notice(root: str) -> str:
    return f"{_NOTICE}{root}\n"


def prefix_named_in(script: str) -> str | None:
    line = next((line for line in script.splitlines()[:3] if line.startswith(_NOTICE)), None)
    return line[len(_NOTICE) :] if line else None


def hook_path(root: str) -> str:
    return f"{root}/env/hook.sh"


def release_script_path(root: str, home: str) -> str:
    return f"{root}/env/releases/{home.rpartition('/')[2]}.sh"


def render_script(root: str, environment: Environment, profile_path: str | None = None) -> str:
    """`profile_path` is its place in /etc/profile.d, if it has one."""
    linked = "".join(f" | {quote(entry.rstrip('/'))}/" for entry in dict.fromkeys(environment.linked_spellings))
    lines = [notice(root) + f"# The environment of CANN {environment.version}. The next run undoes any edit."]
    if profile_path:
        lines.append(_AS_START_UP_FILE.format(script=quote(profile_path), hook=quote(hook_path(root))))
    lines.append(_MERGE.format(root=quote(root), home=quote(environment.home), linked=linked))
    for name, entries in environment.lists.items():
        lines.append(f'npuops_cann_merge {quote(":".join(entries))} "${{{name}-}}"')
        export = f'export {name}="$npuops_cann_list"'
        lines.append(export if entries else f'if [ -n "$npuops_cann_list" ]; then {export}; else unset {name}; fi')
    lines += ["unset -f npuops_cann_merge", "unset npuops_cann_list npuops_cann_rest npuops_cann_entry", ""]
    lines += [f"export {name}={quote(path)}" for name, path in environment.locations.items()]
    lines += [f"unset {name}" for name in RELEASE_LOCATIONS if name not in environment.locations]
    for name, value in environment.tunables.items():
        text = '"${HOME-}"'.join(quote(part) if part else "" for part in value.split(HOME_MARK)) or "''"
        lines.append(f'[ -n "${{{name}+set}}" ] || export {name}={text}')
    lines.append(f"export {MARKER}={quote(environment.home)}")
    return "\n".join(lines) + "\n"


def render_hook(root: str, script: str, *, system_wide: bool) -> str:
    """An account's own release replaces the one that the system's hook has just set up in the same shell."""
    return notice(root) + _HOOK.format(
        marker=MARKER,
        opt_out=OPT_OUT_FILE,
        script=quote(script),
        releases=quote(f"{root}/env/releases"),
        fingerprint=_FINGERPRINT,
        account_overrides="" if system_wide else ' || [ -n "${npuops_cann_by_system-}" ]',
        after_sourcing="npuops_cann_by_system=1" if system_wide else "unset npuops_cann_by_system",
    )


def plain_block(root: str) -> str:
    hook = quote(hook_path(root))
    return f"if [ -r {hook} ]; then . {hook}; fi\n"


def wrapping_block(root: str, home: str, name: str) -> str:
    """For an account's own file, which may return early, or set up an image's CANN further down."""
    hook = quote(hook_path(root))
    return f"""\
# Reads the rest of this file between two calls of the hook, so that no other CANN release stays on the paths.
if [ -z "${{npuops_cann_seen-}}" ] && [ -r {hook} ]; then
    . {hook}
    npuops_cann_seen_home=${{ASCEND_HOME_PATH-}} npuops_cann_seen="{_FINGERPRINT}"
    . {quote(home)}/{name}
    . {hook}
    unset npuops_cann_seen npuops_cann_seen_home
    return 0
fi
"""


def render_env_file(environment: Environment, system_path: str) -> str:
    """Literal values: a reader cannot extend PATH, or expand a home folder."""
    values = {name: ":".join(entries) for name, entries in environment.lists.items() if entries}
    values["PATH"] = ":".join([*environment.lists["PATH"], system_path])
    values.update(environment.locations)
    values.update({name: value for name, value in environment.tunables.items() if HOME_MARK not in value})
    return "".join(f"{name}={value}\n" for name, value in values.items())


def render_exec(root: str, script: str, environments: list[Environment]) -> str:
    choices = "".join(
        f"    {_any_case(environment.version)}) . {quote(release_script_path(root, environment.home))} ;;\n"
        for environment in environments
    )
    versions = quote(" ".join(environment.version for environment in environments))
    return f"#!/bin/sh\n{notice(root)}" + _EXEC.format(script=quote(script), choices=choices, versions=versions)


def _any_case(version: str) -> str:
    return " | ".join(map(quote, dict.fromkeys([version, version.lower(), version.upper()])))
