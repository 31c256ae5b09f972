/** A map that creates each value on first access. Iteration creates all values, in the order of `listKeys`. */
export class LazyMap<Value> implements ReadonlyMap<string, Value> {
  private readonly cache = new Map<string, Value | undefined>();
  private materialized?: Map<string, Value>;
  private readonly listKeys: () => Iterable<string>;
  private readonly createValue: (key: string) => Value | undefined;

  /** `createValue` returns `undefined` for an unknown key. */
  constructor(listKeys: () => Iterable<string>, createValue: (key: string) => Value | undefined) {
    this.listKeys = listKeys;
    this.createValue = createValue;
  }

  get(key: string): Value | undefined {
    const value = this.cache.get(key) ?? this.createValue(key);
    // Misses are not cached, because callers control the keys.
    if (value !== undefined) this.cache.set(key, value);
    return value;
  }

  private materialize(): Map<string, Value> {
    if (this.materialized) return this.materialized;
    const materialized = new Map<string, Value>();
    for (const key of this.listKeys()) {
      const value = this.get(key);
      if (value !== undefined) materialized.set(key, value);
    }
    this.materialized = materialized;
    return materialized;
  }

  has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  get size(): number {
    return this.materialize().size;
  }

  keys() {
    return this.materialize().keys();
  }

  values() {
    return this.materialize().values();
  }

  entries() {
    return this.materialize().entries();
  }

  forEach(callback: (value: Value, key: string, map: ReadonlyMap<string, Value>) => void): void {
    this.materialize().forEach(callback);
  }

  [Symbol.iterator]() {
    return this.entries();
  }
}
