"""A test format whose modules each change a plan. Every line of a .test file is a command."""

from pathlib import Path
from types import SimpleNamespace

import lit.formats
import lit.Test
import lit.TestRunner

from litsupport.modules import modules


class Benchmark(lit.formats.FileBasedTest):
    def execute(self, test, lit_config):
        folder, base = lit.TestRunner.getTempPaths(test)
        Path(folder).mkdir(exist_ok=True)
        lines = Path(test.getSourcePath()).read_text().splitlines()
        context = SimpleNamespace(
            test=test, config=test.config, litConfig=lit_config, tmpBase=base,
            parsed_runscript=lines,
        )
        plan = SimpleNamespace(
            runscript=lines, verifyscript=[], profilescript=[], metric_collectors=[]
        )
        for name in test.config.test_modules:
            modules[name].mutatePlan(context, plan)
        for step in ("run", "verify", "profile"):
            script = getattr(plan, f"{step}script") or ["true"]
            out, err, status, *_ = lit.TestRunner.executeScript(
                test, lit_config, f"{base}_{step}", list(script), folder
            )
            if status != 0:
                return lit.Test.Result(lit.Test.FAIL, out + err)
        result = lit.Test.Result(lit.Test.PASS, "")
        for collect in plan.metric_collectors:
            for name, value in collect(context).items():
                result.addMetric(name, lit.Test.toMetricValue(value))
        return result
