# Makes a small repository in the new folder $1. Somewhere after its tag `v1.0`, it got slower.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
sh "$here/../pull-request/setup.sh" "$1"
cd "$1"
git tag v1.0
commit() {
    git add tool.c Makefile NOTES
    git -c user.name=Example -c user.email=example@example.com commit -qm "$1"
}
echo 'Counts the distinct numbers in a file.' >NOTES
commit 'Say what the tool does'
echo '#include "version.h"' >>tool.c
commit 'Add a version'
cp "$here/../pull-request/sorting.c" tool.c
commit 'Take the version out again'
cp "$here/../pull-request/scanning.c" tool.c
commit 'Simplify the counting'
echo 'It takes one file.' >>NOTES
commit 'Say what the tool takes'
