# shellcheck shell=bash
printf '%s\n' '# callgrind format' 'desc: Timerange: Basic block 0 - 9' \
    'desc: Trigger: Client Request: {"type":"reading","reason":"exit","time_us":5}' \
    'positions: line' 'events: Ir Dr Bc Other' '' 'ob=(1) /lib/a.so' 'fl=(1) a.c' \
    "fn=(1) _ZN1a1fEi@@V1'0x10'main" '7 3 1' 'fi=(2) b.h' '9 4 0 1 9' 'cob=(2) ???' 'cfn=(2) main' \
    'calls=1 3' '9 100' 'fe=(1)' 'ob=(2)' 'fn=(2)' '0 1' 'totals: 8 1 1 9' >calls
printf '%s\n' 'desc: Trigger: Program termination' 'events: Ir' 'ob=x' 'fl=???' 'fn=f' '0 5' 'totals: 5' >plain
