"""The stock modules that ours has to work among."""

import shlex
from types import SimpleNamespace


def run_under(context, plan):
    plan.runscript = [f"{context.config.run_under} {line}" for line in plan.runscript]


def timeit(context, plan):
    """The real timer has costs of its own, and sends stderr to the file that is verified."""
    timer = shlex.join(["sh", "-c", '"$0" 10000; "$@" 2>&1', context.litConfig.params["pages"]])
    output = shlex.quote(context.tmpBase + ".out")
    plan.runscript = [f"{timer} {line} >{output}" for line in plan.runscript]
    plan.verifyscript.append(f"! grep . {output}")


def hpmcount(context, plan):
    report = shlex.quote(context.tmpBase + ".hpmcount_data")
    plan.profilescript += [f"hpmcount -o {report} {line}" for line in context.parsed_runscript]


modules = {
    change.__name__: SimpleNamespace(mutatePlan=change) for change in (run_under, timeit, hpmcount)
}
