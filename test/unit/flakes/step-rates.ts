// Prints the simulated rates that CONTRIBUTING.md gives: node --import tsx test/unit/flakes/step-rates.ts
import { falseAlarmRate, findingRates, jointFindingRate, machineRates } from './simulated-times.js';
import { luckRates } from './simulated-verdicts.js';

const percent = (share: number) => `${(share * 100).toFixed(1)}%`;

for (const rate of [0.05, 0.1, 0.2, 0.5, 0.8]) {
  const rates = Object.values(luckRates(rate, 1000, 30)).map(percent);
  console.log(`A steady failure rate of ${percent(rate)}: a spell / a change at the upgrade: ${rates.join(' / ')}`);
}

for (const nights of [14, 20, 30, 60, 120])
  console.log(`${nights} steady nights: ${percent(falseAlarmRate(nights, 1000, nights))} of dashboards show a step`);

for (const [before, after] of [
  [14, 16],
  [1, 16],
  [14, 3],
  [5, 5],
]) {
  const alarms = percent(falseAlarmRate(before + after, 1000, before, [before]));
  const found = [0.1, 0.2, 0.3].map((spread) => percent(jointFindingRate(before, after, spread, 1000, before)));
  console.log(`${before} runs, then ${after}: ${alarms} show a step; a doubling is found in ${found.join(' / ')}`);
}

for (const factor of [0.67, 1.25, 1.5, 2]) {
  const rates = Object.values(machineRates(factor, 1000, 12)).map(percent);
  console.log(`A machine that takes ${factor} times as long: the machine / the check / others: ${rates.join(' / ')}`);
}

for (const stalls of [false, true]) {
  for (const spread of [0.1, 0.2, 0.3]) {
    console.log(`Noise of ${percent(spread)}${stalls ? ', with stalls' : ''}: found / within a night / exact`);
    for (const night of [4, 6, 10, 16, 22, 26, 28]) {
      const rates = Object.values(findingRates(night, { spread, stalls }, 1000, night));
      console.log(`  doubled on night ${night}: ${rates.map(percent).join(' / ')}`);
    }
  }
}
