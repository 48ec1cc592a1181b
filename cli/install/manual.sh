#!/bin/sh
# Prints the man page, from the program's own help: manual.sh PROGRAM PREFIX
set -eu
program=$1

cat <<END
.TH TILESIM 1 "" "$("$program" --version)"
.SH NAME
tilesim \\- simulate kernels on tiled processors
.SH SYNOPSIS
.B tilesim
.I COMMAND
.RI [ OPTION ...]
.SH DESCRIPTION
tilesim runs a kernel on a cycle-approximate model of a tiled processor, checks the result, and
reports how well the kernel maps onto the machine.
An experiment is a YAML file; these two lines make a valid one:
.PP
.EX
machine: coolidge
kernel: matmul
.EE
.PP
Results go to standard output; progress and errors go to standard error.
A file that names source code runs that code with your rights.
.SH COMMANDS
END

"$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p' | while read -r command; do
    "$program" "$command" --help | sed -e 's/\\/\\e/g' -e 's/…/.../' | awk '
        /^  tilesim / { print ".SS" $0; next }
        /^  -/ && !/--help/ {
            split(substr($0, 3), parts, /  +/)
            gsub(/-/, "\\-", parts[1])
            print ".TP\n.B " parts[1] "\n\\&" parts[2]
        }
        /^[^ ]/ && !/:$/ { print "\\&" $0 }'
done

cat <<END
.SH EXIT STATUS
.IP 0
Done.
.IP 1
It ran, and a check failed: a wrong result, a missed deadline or a failed point of a sweep.
.IP 2
Bad input, including a mapping that cannot fit.
.IP 3
The simulated program is at fault.
.IP 4
The host is at fault: it cannot write, or lacks memory, a tool or a display.
.SH FILES
.TP
.I $2/share/tilesim/configs
Experiments to run and to copy.
.TP
.I $2/share/doc/tilesim
The manual.
.TP
.I \$XDG_CACHE_HOME/tilesim
Compiled kernels. It can be deleted at any time.
END
