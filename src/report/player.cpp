#include "report/player.hpp"

namespace coverseek {

// A browser lays out only the sections near the window, so that long pages stay quick.
const std::string_view player_style = R"css(
body { padding-bottom: 90px }
section { content-visibility: auto; contain-intrinsic-size: auto 600px; overflow-x: auto }
section > table { table-layout: fixed; min-width: 860px; margin-top: 8px }
h2, td { overflow-wrap: anywhere }
td { vertical-align: middle }
td.name, th.name { text-align: left; white-space: normal }
.source, .line, #playing { display: block; overflow: hidden; white-space: nowrap;
  text-overflow: ellipsis }
.source { direction: rtl; text-align: left }  /* so that a long path loses its start */
.line { font-size: 13px; line-height: 27px }
tr.on { background: #f6f8fb }
tr { scroll-margin: 100px }
th.place { width: 28px }
th.number { width: 50px }
th.verdict { width: 72px }
th.pair { width: 42% }
th.copies { width: 100px }
th.button { width: 172px }
td.verdict, th.verdict, td.pair, th.pair { text-align: left }
.none { --ink: #7b8492; --wash: #eceff3 }
.possible { --ink: #a07400; --wash: #fdf0cd }
.cover { --ink: #d04f05; --wash: #fde6d8 }
.copy { --ink: #2f62ad; --wash: #dfe9f7 }
.verdict span { color: var(--ink); background: var(--wash); font-size: 13px; font-weight: bold;
  padding: 2px 9px; border-radius: 10px }
input { font: inherit; width: min(340px, 90%); padding: 6px 10px; border: 1px solid #c9d1dc;
  border-radius: 6px }
button { font: inherit; font-size: 13px; color: inherit; background: #fff; cursor: pointer;
  border: 1px solid #c9d1dc; border-radius: 6px; padding: 2px 8px }
button:hover { border-color: #17202e }
.play, .silent { font-size: 13px; text-align: left; width: 172px; box-sizing: border-box }
.play::before { content: ''; display: inline-block; width: 8px; height: 10px; margin-right: 7px;
  background: currentColor; clip-path: polygon(0 0, 100% 50%, 0 100%) }
.play.on { color: #fff; background: #17202e; border-color: #17202e }
.sounding .play.on::before { clip-path: none;
  background: linear-gradient(90deg, #fff 35%, #0000 0 65%, #fff 0) }
.silent { display: block; color: #5b6472; padding-left: 24px; line-height: 1.05 }
.silent small { font-size: 11px; font-style: italic }
.pair > div { display: grid; grid-template: 26px 2px 26px / 172px 1fr 32px; gap: 0 10px;
  align-items: center }
.pair > div > .A { grid-row: 1 }
.pair > div > .B { grid-row: 3 }
.bar, .tie { grid-column: 2 }
.bar { height: 12px; border-radius: 3px; position: relative; z-index: 1; --rest: #dde3ec;
  --end: var(--rest); background: linear-gradient(90deg, var(--rest) var(--left),
  var(--ink) 0 var(--right), var(--rest) 0, var(--end)) }
.bar.open { --end: #dde3ec00 }
.play.A ~ .bar.A, .play.B ~ .bar.B { cursor: pointer }
.tie { grid-row: 1 / 4; height: 16px; background: var(--wash) }
.pair .switch { grid-area: 1 / 3 / 4; padding: 6px 0; font-size: 15px }
[style*='--now']::after { content: ''; position: absolute; left: var(--now); top: -4px;
  bottom: -4px; width: 2px; margin-left: -1px; background: #17202e; pointer-events: none }
.timeline { position: relative; height: 40px; margin: 14px 0 28px; background: #f6f8fb }
.timeline button { position: absolute; height: 100%; min-width: 2px; padding: 0; text-indent: 5px;
  overflow: hidden; white-space: nowrap; text-overflow: ellipsis; text-align: left;
  font-size: 12px; color: #fff;
  background: var(--ink); border: 0; border-right: 1px solid #fff; border-radius: 4px }
.timeline button:hover { filter: brightness(1.15) }
.timeline .none { color: #5b6472;
  background: repeating-linear-gradient(135deg, #dde3ec 0 4px, #eef1f6 0 8px) }
.timeline small { position: absolute; top: 100%; padding: 3px 0 0 3px;
  border-left: 1px solid #c9d1dc }
#player { position: fixed; z-index: 2; inset: auto 0 0; padding: 10px max(20px, 50% - 560px);
  background: #fff; border-top: 1px solid #c9d1dc; box-shadow: 0 -4px 16px #17202e14 }
#player:not([hidden]) { display: flex; gap: 6px 16px; align-items: center; flex-wrap: wrap }
#player div { flex: 1 1 240px; min-width: 0 }
#player audio { flex: 0 1 44%; min-width: 260px; height: 40px }
#player .switch { padding: 7px 12px }
#trouble { color: #b3261e; font-size: 13px }
)css";

const std::string_view player_html = R"html(<div id='player' hidden>
<div><b id='playing'></b><small id='trouble' role='alert'></small></div>
<button class='switch' title='Or press S'>⇄ Switch</button><audio controls></audio>
</div>
<script>
'use strict';
const player = document.getElementById('player');
const audio = player.querySelector('audio');
const trouble = document.getElementById('trouble');
let current = null;  // the button whose track is in the player
let marked = [];     // the bars that show the place

const letterOf = button => button.classList.contains('B') ? 'B' : 'A';
const otherThan = letter => letter === 'A' ? 'B' : 'A';
const buttonIn = (row, letter) => row.querySelector(`.play.${letter}`);
const barIn = (row, letter) => row.querySelector(`.bar.${letter}`);

// A range is an attribute with two or more ascending seconds. A share runs from 0 to 1 along it, by
// equal steps from each to the next, so equal shares of two tied ranges correspond.
const marksOf = range => range.split(' ').map(Number);
function shareAt(range, seconds) {
  const marks = marksOf(range);
  const i = marks.slice(1, -1).filter(mark => mark <= seconds).length;
  return (i + (seconds - marks[i]) / (marks[i + 1] - marks[i])) / (marks.length - 1);
}
function secondsAt(range, share) {
  const marks = marksOf(range), steps = share * (marks.length - 1);
  const i = Math.min(Math.max(Math.floor(steps), 0), marks.length - 2);
  return marks[i] + (steps - i) * (marks[i + 1] - marks[i]);
}
const isWithin = share => share >= 0 && share <= 1;

// The moment of the row's other track that corresponds to the one playing, or null.
function counterpart() {
  const row = current.closest('tr'), letter = letterOf(current);
  if (!row.querySelector('.switch')) return null;
  const share = shareAt(barIn(row, letter).dataset.tied, audio.currentTime);
  return isWithin(share) ? secondsAt(barIn(row, otherThan(letter)).dataset.tied, share) : null;
}

function play(button, seconds = Number(button.dataset.start)) {
  for (const element of document.querySelectorAll('.on')) element.classList.remove('on');
  current = button;
  const row = button.closest('tr');
  for (const element of [button, row]) element.classList.add('on');
  player.hidden = false;
  player.querySelector('.switch').hidden = !row.querySelector('.switch');
  document.getElementById('playing').textContent = button.title;
  trouble.textContent = '';
  if (audio.src !== button.dataset.url || audio.error) audio.src = button.dataset.url;
  audio.currentTime = seconds;
  audio.play().catch(() => {});  // it was interrupted, or the error event tells of it
}

function switchTracks(row) {
  if (!row?.querySelector('.switch')) return;
  if (current?.closest('tr') !== row) return play(buttonIn(row, 'A'));
  play(buttonIn(row, otherThan(letterOf(current))), counterpart() ?? undefined);
}

function showPlace() {
  for (const bar of marked) bar.style.removeProperty('--now');
  const row = current.closest('tr'), letter = letterOf(current);
  const timeline = letter === 'A' && row.closest('section').querySelector('.timeline');
  const places = [[barIn(row, letter), audio.currentTime], [timeline, audio.currentTime],
                  [barIn(row, otherThan(letter)), counterpart()]];
  marked = [];
  for (const [bar, seconds] of places) {
    const share = bar && seconds !== null ? shareAt(bar.dataset.shown, seconds) : NaN;
    if (!isWithin(share)) continue;
    bar.style.setProperty('--now', `${100 * share}%`);
    marked.push(bar);
  }
}

document.addEventListener('click', ({target, clientX}) => {
  const row = target.closest('tr');
  const button = target.closest('.play');
  if (button && button === current && !audio.paused && !audio.error) {
    audio.pause();
  } else if (button) {
    play(button);
  } else if (target.matches('.switch')) {
    switchTracks(row ?? current.closest('tr'));
  } else if (target.matches('.bar') && buttonIn(row, letterOf(target))) {
    const {left, width} = target.getBoundingClientRect();
    play(buttonIn(row, letterOf(target)), secondsAt(target.dataset.shown, (clientX - left) / width));
  } else if (target.matches('.timeline button')) {
    const segment = target.closest('section').querySelector('table').rows[target.value];
    segment.scrollIntoView({block: 'nearest'});
    if (buttonIn(segment, 'A')) play(buttonIn(segment, 'A'));
  }
});

document.addEventListener('keydown', ({key, target, ctrlKey, metaKey, altKey}) => {
  if (key.toLowerCase() === 's' && !(ctrlKey || metaKey || altKey || target.matches('input')))
    switchTracks(current?.closest('tr'));
});

audio.addEventListener('timeupdate', showPlace);
for (const event of ['playing', 'pause', 'emptied', 'error']) {
  audio.addEventListener(event, () => document.body.classList.toggle('sounding', event === 'playing'));
}
audio.addEventListener('error', () => {
  trouble.textContent = 'This browser cannot play the file. It may have moved, or be in a format ' +
                        'that the browser lacks.';
});

document.querySelector('input')?.addEventListener('input', ({target}) => {
  const plain = text => text.normalize().toLowerCase();
  for (const section of document.querySelectorAll('section'))
    section.hidden = !plain(section.textContent).includes(plain(target.value));
});
</script>
)html";

}  // namespace coverseek
