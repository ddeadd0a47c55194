# shellcheck shell=bash
# Sets this machine up for the course, and activates its environment. From bash or zsh, in any folder:
#
#     source ./activate-rocm.sh
#
# Run it in each new terminal, after a restart, and again if it was interrupted. `deactivate` undoes it.
# The work is done by src/gpulab/machine/setup, which prints the variables to set: see docs/setup.md.

if [ -n "${ZSH_VERSION-}" ]; then
  eval '_gpulab_script=${(%):-%x}; case $ZSH_EVAL_CONTEXT in *:file:* | file:*) ;; *) _gpulab_script= ;; esac'
elif [ -n "${BASH_VERSION-}" ] && (return 0 2>/dev/null); then
  _gpulab_script=${BASH_SOURCE[0]}
else
  _gpulab_script=
fi

_gpulab_activate() {
  local script=$1 python commands
  if [ -n "${_gpulab_active-}" ]; then deactivate; fi
  python=$(command -v python3 || uv python find --no-project 2>/dev/null) || {
    echo "GPU Lab needs python3 to set itself up: sudo apt install python3 python3-pip" >&2
    return 1
  }
  commands=$("$python" -I -c '
import os, sys
course = os.path.dirname(os.path.realpath(sys.argv[1]))
sys.path.insert(0, os.path.join(course, "src"))
from gpulab.machine.setup.activate import main
main(course)' "$script") || return 1

  _gpulab_active=1
  _gpulab_earlier_deactivate=$(typeset -f deactivate) || true
  eval "$commands"
  hash -r 2>/dev/null || true

  deactivate() {
    _gpulab_restore_variables
    unset -f deactivate _gpulab_restore_variables
    eval "$_gpulab_earlier_deactivate"
    unset _gpulab_active _gpulab_earlier_deactivate
    hash -r 2>/dev/null || true
  }
}

if [ -z "$_gpulab_script" ]; then
  echo "This script changes the shell that you are in. From bash or zsh, run:  source ./activate-rocm.sh" >&2
  return 2 2>/dev/null || exit 2
elif _gpulab_activate "$_gpulab_script"; then
  unset -f _gpulab_activate
  unset _gpulab_script
else
  unset -f _gpulab_activate
  unset _gpulab_script
  case $- in *e*) ;; *) return 1 ;; esac  # under `set -e`, a failure would close the caller's shell
fi
