// Half a second of CPU time in one function that V8 compiles.
function churnNumbers(count) {
  let state = 1;
  for (let i = 0; i < count; i++) state = (Math.imul(state, 1103515245) + i) >>> 3;
  return state;
}

let sum = 0;
const start = process.cpuUsage();
while (process.cpuUsage(start).user < 500000) sum += churnNumbers(1000000);
process.exit(sum < 0 ? 1 : 0);
