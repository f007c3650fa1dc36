#!/bin/sh
# Prints the path of a redis-server: the one on PATH, or else Debian's, unpacked into .cache.
set -eu
if command -v redis-server; then exit; fi
cache=$(cd "$(dirname "$0")/../../.." && pwd)/.cache
target="$cache/redis"
if [ ! -d "$target" ]; then
  work="$target.$$"
  mkdir -p "$work/lists/partial"
  trap 'rm -rf "$work"' EXIT
  cd "$work"
  apt="apt-get -qq -o Dir::State::Lists=$work/lists -o Dir::Cache=$work"
  $apt update >&2
  $apt download redis-tools libjemalloc2 liblzf1 libatomic1 >&2
  for package in *.deb; do dpkg-deb --extract "$package" root; done
  # One binary serves under several names, and acts on the name that it is called by.
  ln -s redis-check-rdb root/usr/bin/redis-server
  cat >root/redis-server <<'LAUNCHER'
#!/bin/sh
root=$(dirname "$0")
LD_LIBRARY_PATH=$(echo "$root"/usr/lib/*-linux-gnu) exec "$root/usr/bin/redis-server" "$@"
LAUNCHER
  chmod +x root/redis-server
  [ -d "$target" ] || mv root "$target"
fi
echo "$target/redis-server"
