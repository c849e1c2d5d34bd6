# shellcheck shell=sh
# in_scratch BUILT_FOLDER COMMAND...: runs a program that makes sandboxes, and ends their engines and
# deletes them however it ends. After Ctrl-C an engine would go on by itself.
in_scratch() {
  built=$1
  shift
  scratch=$(mktemp -d)
  trap clear_scratch EXIT
  trap 'exit 130' INT TERM
  TMPDIR=$scratch "$@"
}

clear_scratch() {
  for data in "$scratch"/*/data; do
    [ ! -d "$data" ] || env -i HOME="$scratch" REPRISE_HOME="$data" "$built/reprise" engine stop
  done
  rm -rf "$scratch"
}
