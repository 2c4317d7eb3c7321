#!/bin/sh
case "$*" in
info)
    cat <<'END'
@INFO@
END
    ;;
"info -m")
    cat <<'END'
@MAP@
END
    ;;
"info -t board"*)
    cat <<'END'
@BOARD@
END
    ;;
*)
    echo "This command is not supported by the stand-in." >&2
    exit 1
    ;;
esac
