#!/bin/sh
# install.sh install|uninstall   works on $DESTDIR$PREFIX. An installation lists its own files, so
# that removing it needs no build and touches nothing else.
set -eu
umask 022
case $PREFIX in
/*) prefix=${PREFIX%/} ;;
*) echo "PREFIX must start with /, as in PREFIX=\$HOME/.local, but is '$PREFIX'" >&2 && exit 1 ;;
esac
home=$DESTDIR$prefix/
list=lib/atc/installed-files

remove_files() (
    cd "$home"
    xargs -d '\n' rm -f <$list
    for folder in lib/atc lib/cmake/atc share/doc/atc; do
        [ ! -d $folder ] || find $folder -type d -empty -delete
    done
)

if [ "$1" = uninstall ]; then
    if [ ! -e "$home$list" ]; then
        echo "make install has put nothing in $home. Give the PREFIX that it was given." >&2
        exit 1
    fi
    remove_files
    echo "Removed atc from $home"
    exit
fi

if ! mkdir -p "$home" || [ ! -w "$home" ]; then
    echo "Cannot write in $home. Use sudo, or a PREFIX of your own, such as \$HOME/.local." >&2
    exit 1
fi
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
packaging/stage.sh "$stage" "$prefix"
touch "$stage/$list"
find "$stage" ! -type d -printf '%P\n' | sort >"$stage/$list"

[ ! -e "$home$list" ] || remove_files
# Folders that exist keep their modes, and may be links. Files are replaced and not overwritten,
# since running programs may have them mapped.
tar -C "$stage" -c -T "$stage/$list" | tar -C "$home" -x --no-same-owner
echo "Installed atc $VERSION in $home"
