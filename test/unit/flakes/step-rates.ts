// Prints the simulated rates that docs/flakes.md gives: node --import tsx test/unit/flakes/step-rates.ts
import { falseAlarmRate, findingRates } from './simulated-times.js';

const percent = (share: number) => `${(share * 100).toFixed(1)}%`;

for (const nights of [14, 20, 30, 60, 120])
  console.log(`${nights} steady nights: ${percent(falseAlarmRate(nights, 1000, nights))} of dashboards show a step`);

for (const stalls of [false, true]) {
  for (const spread of [0.1, 0.2, 0.3]) {
    console.log(`Noise of ${percent(spread)}${stalls ? ', with stalls' : ''}: found / within a night / exact`);
    for (const night of [4, 6, 10, 16, 22, 26, 28]) {
      const rates = Object.values(findingRates(night, { spread, stalls }, 1000, night));
      console.log(`  doubled on night ${night}: ${rates.map(percent).join(' / ')}`);
    }
  }
}
