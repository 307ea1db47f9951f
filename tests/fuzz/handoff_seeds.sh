# shellcheck shell=bash
"$BUILD/pretally" run -q -o .records -e page-faults,perf::cs -- \
    env PRETALLY_LABEL='a;b~é' env printenv PRETALLY_RUN >handed
rm -r .records
