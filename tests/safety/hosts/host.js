// Starts a thread and a child, then ends as its argument says.
const { execFileSync } = require("child_process");
const { Worker } = require("worker_threads");

new Worker("", { eval: true }).on("exit", () => {
  execFileSync("echo", ["child"], { stdio: "inherit" });
  if (process.argv[2] === "term") {
    process.kill(process.pid, "SIGTERM");
    setTimeout(() => {}, 100000);
  } else {
    process.exit(3);
  }
});
