# shellcheck shell=bash
printf '%s' 'cycles:u,{instructions,branch-misses}:k,L1-dcache-load-misses' >generic
printf '%s' 'r1a8,mem:0x1000/8:rw,sched:sched_switch' >raw
printf '%s' 'msr/tsc/,software/config=2,name=faults/u,cpu/event=0x3c,umask=0/' >sysfs
printf '%s' 'mine,loop,perf::PERF_COUNT_SW_PAGE_FAULTS' >named
