// A SourceView lists one file's lines beside their counts.
class SourceView {
  // A long file is shown in a window around the line of interest.
  static windowSize = 1200;

  constructor(profile) {
    this.profile = profile;
    this.files = profile.sources.files ?? [];
    put($('source-file'), this.files.map(file => el('option', {}, file.name)));
    $('source-file').onchange = ({target}) => this.show(target.selectedIndex);
    $('source-file').hidden = $('source-scroll').hidden = !this.files.length;
    if (this.files.length) this.show(0);
    else this.explain();
  }

  highlight(f) {
    const place = this.profile.sources.places?.[f];
    if (place) this.show(...place);
    else if (f !== undefined && this.files.length) this.explain(`there is no source for ${this.profile.name(f)}`);
  }

  explain(remark) {
    const {sources: {missing}, compared} = this.profile;
    const notes = [
      remark,
      this.file?.warning,
      this.file && compared && 'old counts are matched to the new lines by their place in each function',
      missing && `${plural(missing, 'file')} of the profile ${missing === 1 ? 'is' : 'are'} not shown: ` +
        'source is read only from the project and from folders given with -I',
      !missing && !this.file && 'the profile holds no source lines: build with -g',
    ];
    put($('source-note'), notes.filter(Boolean).map(sentence).join(' '));
  }

  // show lists a file at a line, or at the one that counts or changed most.
  show(index, line) {
    const file = this.file = this.files[index];
    const self = this.profile.counts(file.self), sizes = (self.delta ?? self.now).map(Math.abs);
    const at = line ? file.numbers.indexOf(line) : sizes.indexOf(largest(sizes));
    $('source-file').selectedIndex = index;
    this.list(file, at);
    this.explain();
  }

  list(file, at) {
    const {compared} = this.profile, size = SourceView.windowSize;
    const self = this.profile.counts(file.self), calls = this.profile.counts(file.calls);
    const bounded = new Set(file.bounded), hasCalls = calls.now.some(Boolean) || calls.old?.some(Boolean);
    const most = largest(self.now), mostCalls = largest(calls.now);
    const mostChange = compared && Math.max(largest(self.delta), largest(calls.delta));
    const count = (n, share, mark = '') => barCell(n ? mark + commas(n) : '', compared ? 0 : share);
    const change = delta => (delta ? changeCell(delta, mostChange) : el('td'));
    const start = Math.max(at - size / 2, 0), end = Math.min(start + size, file.numbers.length);

    const rows = file.numbers.slice(start, end).map((number, offset) => {
      const i = start + offset, gap = offset && number > file.numbers[i - 1] + 1;
      return el('tr', {class: gap ? 'gap' : undefined, 'aria-current': i === at || undefined},
        compared && change(self.delta[i]),
        count(self.now[i], self.now[i] / most),
        hasCalls && compared && (bounded.has(i) ? el('td', {}, '?') : change(calls.delta[i])),
        hasCalls ? count(calls.now[i], calls.now[i] / mostCalls, bounded.has(i) ? '≤' : '') : false,
        el('td', {class: 'faint'}, String(number)),
        el('td', {class: 'text'}, file.texts[i]));
    });
    const more = (text, i) => el('tr', {}, el('td', {class: 'text', colspan: 6},
      el('button', {type: 'button', onclick: () => { this.list(file, i); $('source-scroll').focus(); }}, text)));
    const titles = [compared && 'Change', 'Exclusive', hasCalls && compared && 'Change', hasCalls && 'In calls', 'Line', ' '];
    put($('source'),
      el('thead', {}, el('tr', {}, titles.filter(Boolean).map(title => el('th', {scope: 'col'}, title)))),
      el('tbody', {}, start > 0 && more('Earlier lines…', start), rows, end < file.numbers.length && more('Later lines…', end)));
    $('source-scroll').scrollTop = rows[at - start].offsetTop - 140;
  }
}
