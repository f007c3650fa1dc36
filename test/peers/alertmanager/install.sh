#!/usr/bin/env bash
# Unpacks Debian's Alertmanager into the ignored cache folder, unless it is there, and prints its path.
set -euo pipefail
cd "$(dirname "$0")/../../.."
folder=$PWD/.cache/alertmanager
binary=$folder/usr/bin/prometheus-alertmanager
if [ ! -x "$binary" ]; then
  mkdir -p "$folder/lists/partial"
  cd "$folder"
  # Package lists of its own, so that it needs no root and changes nothing on the machine.
  apt=(apt-get -qq -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder/lists")
  "${apt[@]}" update >&2
  "${apt[@]}" download 'prometheus-alertmanager=0.25.0-*' >&2
  dpkg-deb --extract prometheus-alertmanager_*.deb .
  rm -r lists prometheus-alertmanager_*.deb
fi
echo "$binary"
