/** Numbers, each with the index of the run that it came from, at eight bytes a pair. */
export class Series {
  private runs = new Uint32Array(4);
  private values = new Float32Array(4);
  private length = 0;

  add(run: number, value: number): void {
    if (this.length === this.values.length) this.grow();
    this.runs[this.length] = run;
    this.values[this.length++] = value;
  }

  forEach(visit: (run: number, value: number) => void): void {
    for (let index = 0; index < this.length; index++) visit(this.runs[index] ?? 0, this.values[index] ?? 0);
  }

  private grow(): void {
    const capacity = Math.ceil(this.length * 1.5);
    const [runs, values] = [new Uint32Array(capacity), new Float32Array(capacity)];
    runs.set(this.runs);
    values.set(this.values);
    [this.runs, this.values] = [runs, values];
  }
}
