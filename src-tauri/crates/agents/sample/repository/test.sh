#!/bin/sh
# Runs every file in tests/, or only those named: sh test.sh report
LEDGER=data/entries.tsv
LC_ALL=C
export LEDGER LC_ALL
passed=0
failed=0

# check NAME EXPECTED ACTUAL
check() {
    if [ "$2" = "$3" ]; then
        passed=$((passed + 1))
        printf 'test %s ... \033[32mok\033[0m\n' "$1"
    else
        failed=$((failed + 1))
        printf 'test %s ... \033[1;31mFAILED\033[0m\n' "$1"
        printf '  \033[2mexpected:\033[0m %s\n  \033[2m  actual:\033[0m %s\n' "$2" "$3"
    fi
}

for library in lib/*.sh; do
    [ ! -f "$library" ] || . "./$library"
done
for file in tests/${1:-*}.sh; do
    . "./$file"
done

colour=$((failed > 0 ? 31 : 32))
printf '\n\033[1;%sm%s passed, %s failed\033[0m\n' "$colour" "$passed" "$failed"
[ "$failed" -eq 0 ]
