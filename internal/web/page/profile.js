// A Profile is one case's counts in one event, over the tables that profile.go writes.
class Profile {
  constructor(data, event) {
    Object.assign(this, data);
    this.column = data.events.indexOf(event);
    this.unit = unit(event);
    this.sum = data.whole[this.column];
    this.bounded = new Set(data.functions.bounded);
    this.count = data.functions.names.length;
  }

  // counts returns a table's counts of the event, with the base's and the change in a comparison.
  counts(table) {
    if (!table) return undefined;
    const now = table[this.column];
    if (!this.compared) return {now};
    const old = table[this.events.length + this.column];
    return {now, old, delta: now.map((count, i) => count - old[i])};
  }

  name(f) { return this.functions.names[f] || '???'; }
  file(f) { return this.functions.paths[this.functions.files[f]]; }
  object(f) { return this.functions.paths[this.functions.objects[f]]; }
  where(f) { return baseName(this.file(f) || this.object(f)); }

  // matching marks the functions whose name, file or object holds every word of a query.
  matching(query) {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    if (!words.length) return undefined;
    this.texts ??= this.functions.names.map((name, f) => `${name} ${this.file(f)} ${baseName(this.object(f))}`.toLowerCase());
    return this.texts.map(text => words.every(word => text.includes(word)));
  }
}
