# shellcheck shell=bash
# Fresh records, so that the seeds follow the format.
for setting in SPLIT=none SPLIT=cpu SPLIT=thread INTERVAL=1 SAMPLE=cpu-clock STACKS=on TEST=one; do
    env "PRETALLY_$setting" "$BUILD/pretally" run -q -o .records -e page-faults,task-clock,cycles -- \
        sh -c 'env -i true; exec sleep 0.003'
    cat .records/* >"$setting"
    rm -r .records
done
