#!/bin/sh
# Prints the path of Chromium, after installing Debian's build if the machine has none.
set -eu
if ! command -v chromium >/dev/null; then
  export DEBIAN_FRONTEND=noninteractive
  {
    apt-get -o DPkg::Lock::Timeout=300 update
    apt-get -o DPkg::Lock::Timeout=300 install --yes --no-install-recommends chromium fonts-inter fonts-dejavu-core
  } >&2
fi
command -v chromium
