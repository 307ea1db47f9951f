# shellcheck shell=bash
sed -En 's/^#([a-z_]+ =)/\1/p; /^\[/p' "$ROOT/config/pretally.ini" >defaults
printf '%s\r\n' '[output]' 'file = "%q{VAR}-%r-%t%%.x" ; note' '[filter]' 'exclude = [!a-c]*, \*?' \
    '[presets]' 'mine = cache, page-faults' '[metrics]' 'rate = a / b' >windows
