// Shows one of the frames that gracelab computed. Nothing about the run is worked out here.
const byId = (id) => document.getElementById(id);
const { width, frames, keys, requests, marks } = JSON.parse(byId("run").textContent);
const counts = document.querySelectorAll(".count");
const story = [...byId("story").children];
const cells = requests.map(({ hint }) => Object.assign(document.createElement("span"), { title: hint }));
const last = frames.length - 1;
let current = 0;
let animation = null;

function show(number) {
  current = Math.max(0, Math.min(last, number));
  const frame = frames[current];
  byId("clock").textContent = frame.clock;
  const { clock = frame.clock, says = "" } = keys[frame.key] ?? {};
  byId("says").textContent = clock === frame.clock ? says : `${clock} · ${says}`;
  byId("scrub").value = frame.x;
  byId("playhead").setAttribute("transform", `translate(${frame.x})`);
  byId("playhead").classList.toggle("whole", current === 0 || current === last);
  counts.forEach((count, index) => (count.textContent = frame.counts[index]));
  cells.forEach(paint);
  highlight(story[frame.key]);
}

function paint(cell, index) {
  const [, look] = requests[index].looks.findLast(([from]) => from <= current);
  if (cell.className !== look) [cell.className, cell.textContent, cell.style.color] = [look, ...marks[look]];
}

function highlight(row) {
  if (row?.className === "now") return;
  story.forEach((each) => (each.className = each === row ? "now" : ""));
  if (row) byId("story").scrollTop = row.offsetTop - byId("story").clientHeight / 2;
}

function pause() {
  cancelAnimationFrame(animation);
  animation = null;
  byId("play").textContent = byId("play").dataset.play;
}

function play() {
  if (current === last) show(0);
  let seconds = frames[current].seconds;
  let before = performance.now();
  const advance = () => {
    const now = performance.now();
    seconds += ((now - before) / 1000) * byId("speed").value;
    before = now;
    show(frames.findLastIndex((frame) => frame.seconds <= seconds));
    if (current === last) pause();
    else animation = requestAnimationFrame(advance);
  };
  byId("play").textContent = byId("play").dataset.pause;
  animation = requestAnimationFrame(advance);
}

function go(number) {
  pause();
  show(number);
}

const toggle = () => (animation === null ? play() : pause());
const next = () => go(keys.find((key) => key.frame > current)?.frame ?? last);
const back = () => go(keys.findLast((key) => key.frame < current)?.frame ?? 0);
const goToX = (x) => go(frames.findLastIndex((frame) => frame.x <= x));

function drag(event) {
  const box = byId("lanes").getBoundingClientRect();
  if (event.buttons) goToX(((event.clientX - box.left) / box.width) * width);
}

const actions = {
  " ": toggle,
  ArrowRight: () => go(current + 1),
  ArrowLeft: () => go(current - 1),
  PageDown: next,
  PageUp: back,
  "]": next,
  "[": back,
  Home: () => go(0),
  End: () => go(last),
};

document.onkeydown = (event) => {
  if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === " " && event.target.matches?.("select, summary")) return;
  event.preventDefault();
  actions[event.key]();
};
byId("play").onclick = toggle;
byId("next").onclick = next;
byId("back").onclick = back;
byId("scrub").oninput = (event) => goToX(event.target.valueAsNumber);
byId("lanes").onpointerdown = byId("lanes").onpointermove = drag;
story.forEach((row, index) => (row.onclick = () => go(keys[index].frame)));
byId("grid").append(...cells);
go(0);
