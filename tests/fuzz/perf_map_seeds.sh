# shellcheck shell=bash
printf '7f00 20 JS:*f a.js:1:2\n7f10 40 py::g:/b.py\n' >overlapping
printf '0x00007f01 0x0000000000000100 int a.B.c(int)\r\n1 1 _RNvCs1_1a1f\n2 2 _ZN1a1fEi' >mixed
