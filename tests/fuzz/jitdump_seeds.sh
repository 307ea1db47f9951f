# shellcheck shell=bash
for interface in jitdump jitdump-shifted; do
    "$BUILD/tests/programs/tiny_jit" "$interface" load=plain load=_ZN1a1fEi,a.js:1,b.js:2 move=1 load=g,c:3
    mv jit-*.dump "$interface"
done
