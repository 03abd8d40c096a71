# shellcheck shell=bash
_jitscope() {
  mapfile -t COMPREPLY < <("$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
  if [[ ${COMPREPLY[0]-} == :command ]]; then mapfile -t COMPREPLY < <(compgen -c -- "$2"); fi
}
complete -o default -F _jitscope jitscope
