# shellcheck shell=bash
printf '%s' '-(page-faults - 2.5) / (task-clock / 1e6) * "cpu/event=1/" + cycles:u' >all
