// The machine instructions of a function that changed, on both sides.

function showAssembly(profile, f) {
  const listed = profile.assembly?.[f];
  const hasChanged = f !== undefined && Boolean(profile.counts(profile.functions.exclusive)?.delta?.[f]);
  $('assembly-section').hidden = !listed && !(profile.assembly && hasChanged);
  if ($('assembly-section').hidden) return;
  put($('assembly-name'), profile.shortName(f));
  if (!listed) {
    put($('assembly'), el('p', {class: 'note'}, 'The report holds only the largest changes. Use govgrind annotate --asm for this one.'));
    return;
  }
  const most = largest([listed.old, listed.new].flatMap(side => side.instructions ?? []).map(({count}) => count));
  put($('assembly'), assemblySide('Old', listed.old, most), assemblySide('New', listed.new, most));
  for (const box of $('assembly').querySelectorAll('.scroll')) box.scrollTop = box.querySelector('.hottest').offsetTop - 140;
}

function assemblySide(title, {total, rest, instructions, absent}, most) {
  const heading = el('p', {class: 'note'}, el('b', {}, title), ` ${commas(total)} instructions`);
  if (absent) return el('div', {}, heading, el('p', {class: 'note'}, sentence(absent)));
  const hottest = largest(instructions.map(({count}) => count));
  const rows = instructions.map(({address, count, text, padding, after_gap: afterGap, callees, file, line, source = ''}, i) => {
    const before = instructions[i - 1], startsLine = Boolean(line) && (file !== before?.file || line !== before?.line);
    const remark = padding ? 'padding' : callees && '→ ' + callees.join(', ');
    const gap = afterGap ? 'gap' : '';
    return [
      startsLine && el('tr', {class: gap}, el('td', {class: 'text faint', colspan: 3, title: file}, `${baseName(file ?? '')}:${line}  ${source.trim()}`)),
      el('tr', {class: [!startsLine && gap, count === hottest && 'hottest'].filter(Boolean).join(' ')},
        barCell(commas(count), count / most), el('td', {class: 'faint optional'}, address),
        el('td', {class: 'text'}, text, remark && el('small', {title: remark}, remark))),
    ];
  });
  const meaning = rest < 0 ? 'the baseline takes off the rest' : 'the rest ran in processes whose code was not kept';
  return el('div', {}, heading,
    el('div', {class: 'scroll', tabindex: 0, role: 'region', 'aria-label': `${title} instructions`}, el('table', {class: 'listing'}, el('tbody', {}, rows))),
    Boolean(rest) && el('p', {class: 'note'}, `These come to ${commas(total - rest)}; ${meaning}.`));
}
