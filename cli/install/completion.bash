# shellcheck shell=bash
# Completes tilesim's commands, options and names from the program's own help, and else files.

_tilesim() {
    local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} choices=
    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')"
    elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help 2>/dev/null | grep -o -- '--[a-z-]\+')
    elif [[ $previous == --engine ]]; then
        choices="fast strict"
    elif [[ $command == schema ]]; then
        choices="experiment machine"
    elif [[ $previous == --machine || $command == describe || $command == classify ]]; then
        choices=$("$program" list | sed -n 's/^  \([a-z0-9_]\+\) .*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _tilesim tilesim
