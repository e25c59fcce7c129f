// A Report holds what the reader has chosen, and keeps the parts of the page in step with it.
class Report {
  constructor() {
    this.overview = JSON.parse($('overview-data').textContent);
    const {events, event, cases} = this.overview;
    this.event = event;

    put($('run'), this.describeRun());
    put($('event'), events.map(name => el('option', {value: name}, name))).value = event;
    $('event-choice').hidden = events.length < 2;
    $('event').onchange = ({target}) => { this.event = target.value; this.show(this.index); };
    $('search').oninput = () => this.search();
    addEventListener('resize', () => this.flame?.draw());
    addEventListener('keydown', event => {
      if (event.key !== '/' || event.target === $('search')) return;
      event.preventDefault();
      $('search').focus();
    });

    const linked = Number(location.hash.slice(1)) - 1;
    this.show(cases[linked] ? linked : this.mostTelling());
  }

  describeRun() {
    const {title, cases, created, commit, modified, compared} = this.overview;
    return [
      title !== cases[0].title && title,
      created && dateTime(created),
      commit && commit.slice(0, 10) + (modified ? ' with changes' : ''),
      compared && 'compared with a base',
    ].filter(Boolean).join(' · ');
  }

  // mostTelling returns the case that changed most, or else the first that has counts.
  mostTelling() {
    const scores = this.overview.cases.map(c => countsOf(c, this.event))
      .map(({now, old, delta}) => (now === undefined ? 0 : 1 + (delta ? Math.abs(delta / (old || delta)) : 0)));
    return scores.indexOf(largest(scores));
  }

  show(index) {
    showOverview(this.overview, this.event, i => {
      history.replaceState(null, '', '#' + (i + 1));
      this.showCase(i);
    });
    this.showCase(index);
  }

  showCase(index) {
    this.index = index;
    const c = this.overview.cases[index], data = JSON.parse($(`profile-data-${index}`)?.textContent ?? 'null');
    [...$('cases').tBodies[0].rows].forEach((row, i) => row.setAttribute('aria-current', i === index));
    showSummary(c, this.event, this.overview.compared, data?.warnings ?? []);
    showHistogram(c);
    showTrend(c, this.event, this.overview.created);
    this.flame = undefined;
    $('profile').hidden = !data?.events?.includes(this.event);
    if (!$('profile').hidden) this.showProfile(new Profile(data, this.event));
  }

  showProfile(profile) {
    const select = f => this.select(f);
    this.profile = profile;
    this.table = new FunctionTable(profile, select);
    this.source = new SourceView(profile);
    $('flame-section').hidden = !profile.flame;
    this.flame = profile.flame && new Flame(profile, select);
    this.flame?.zoom(0);
    this.search();
    this.select(this.table.listed[0] ?? this.table.order[0]);
  }

  search() {
    const matches = this.profile.matching($('search').value);
    this.table.filter(matches);
    this.flame?.filter(matches);
  }

  select(f) {
    for (const view of [this.table, this.flame, this.source]) view?.highlight(f);
    showDetail(this.profile, f, next => this.select(next));
  }
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? 'dark' : 'light';
  put($('theme'), dark ? 'Light theme' : 'Dark theme').onclick = () => setTheme(!dark);
}

const systemTheme = matchMedia('(prefers-color-scheme: dark)');
systemTheme.onchange = () => setTheme(systemTheme.matches);

// The files of the script are joined in no particular order, so nothing starts until all have run.
addEventListener('DOMContentLoaded', () => {
  setTheme(systemTheme.matches);
  new Report();
});
