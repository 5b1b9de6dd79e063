#!/bin/sh
# Installs what is missing from packages.txt on Debian 12, and names the packages elsewhere.
# Usage: install-packages.sh build|language|test
set -eu

case $1 in
build) last='/^\[language\]/' ;;
language) last='/^\[test\]/' ;;
*) last='$' ;;
esac
packages=$(sed -n "1,${last}p" "$(dirname "$0")/packages.txt" | grep '^[a-z0-9]')

if ! grep -qs '^VERSION_CODENAME=bookworm$' /etc/os-release; then
    echo "This is not Debian 12, so nothing is installed for you. Ferry needs the equivalents of:" >&2
    echo "$packages" | xargs | fold -s >&2
    exit 0
fi

set --
for package in $packages; do
    dpkg-query --show --showformat '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
        set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

apt_get() {
    set -- env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=600 "$@"
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

echo "Installing $*"
if ! { apt_get update && apt_get install --yes --no-install-recommends "$@"; }; then
    echo "error: could not install the packages; as root, run: apt-get install $*" >&2
    exit 1
fi
