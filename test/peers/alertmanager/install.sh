#!/usr/bin/env bash
# Unpacks Debian's Alertmanager into the ignored cache folder, unless it is there, and prints its path.
set -euo pipefail
cd "$(dirname "$0")/../../.."
folder=$PWD/.cache/alertmanager
binary=$folder/usr/bin/prometheus-alertmanager
if [ ! -x "$binary" ]; then
  mkdir -p "$folder/lists/partial"
  cd "$folder"
  # Package lists of its own, and no installation, which would start a service.
  apt=(apt-get -qq -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder/lists")
  "${apt[@]}" update >&2
  "${apt[@]}" download 'prometheus-alertmanager=0.25.0-*' >&2
  dpkg-deb --extract prometheus-alertmanager_*.deb .
  rm -r lists prometheus-alertmanager_*.deb
fi
# Debian's build reads its templates from this fixed path, so the first run needs root.
templates=/usr/share/prometheus/alertmanager
if [ ! -f "$templates/default.tmpl" ]; then
  mkdir -p "$templates"
  cp "$folder$templates"/*.tmpl "$templates"
fi
echo "$binary"
