// One rule for the whole page: a press counts only for the control that the player could see when they began it.
//
// - What has just changed by itself takes no press until there has been time to see it.
// - A double press acts once. Only a control that has `data-repeats` takes the second half too.
// - A held key acts once.

const SEEING_MS = 500;
const DOUBLE_PRESS = { ms: 500, pixels: 32 };
const CONTROLS = "a, button, summary, select, input, dialog, .board";
const ACT_ONCE = ":is(a, button):not([data-repeats])";
const MAY_REPEAT = /^(Arrow|Page|Tab$)/;

const timers = new WeakMap();
let press = null; // the pointer's latest
let stroke = null; // the keyboard's latest
let acted = null; // the latest click that counted

const controlOf = (element) => element?.closest?.("label") ?? element?.closest?.(CONTROLS);
const isRecent = (earlier) => performance.now() - earlier.time < DOUBLE_PRESS.ms;
const isUnseen = (control) => control?.getAttribute("aria-disabled") === "true";

export const confirms = ({ key }) => key === "Enter" || key === " ";

// Says that the controls in an element have appeared, or have come to mean something else.
export function justChanged(element, ms = SEEING_MS) {
  for (const control of [element, ...element.querySelectorAll(CONTROLS)]) {
    if (!control.matches(CONTROLS)) continue;
    if (press?.control === control) press.refused = true;
    control.setAttribute("aria-disabled", true);
    clearTimeout(timers.get(control));
    timers.set(
      control,
      setTimeout(() => control.removeAttribute("aria-disabled"), ms),
    );
  }
  return element;
}

function refuse(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function pointerDown({ target, clientX: x, clientY: y }) {
  const control = controlOf(target);
  const slipped =
    press &&
    isRecent(press) &&
    Math.hypot(x - press.x, y - press.y) < DOUBLE_PRESS.pixels &&
    control !== press.control &&
    controlOf(document.elementFromPoint(press.x, press.y)) !== press.control;
  const refused = slipped || isUnseen(control) || control?.disabled;
  // A slip leaves the first press on record, so that a third half is refused like the second.
  press = { control: slipped ? press.control : control, x, y, refused, time: performance.now(), open: true };
}

// A click from a key or a screen reader has no press of the pointer behind it.
function click(event) {
  const control = controlOf(event.target);
  const pointed = event.detail > 0 && press?.open;
  const doubled = control?.matches(ACT_ONCE) && acted?.control === control && isRecent(acted);
  if (doubled || isUnseen(control) || (pointed && (press.refused || press.control !== control))) refuse(event);
  else acted = { control, time: performance.now() };
  if (press) press.open = false;
}

function keyDown(event) {
  const { key, target, repeat } = event;
  const typing = target.matches?.("input:not([type])") && key !== "Enter";
  if (typing || MAY_REPEAT.test(key)) return void (stroke = null);
  if (repeat) return refuse(event);
  const slipped = confirms(event) && stroke?.key === key && isRecent(stroke) && stroke.target !== target;
  if (slipped) refuse(event);
  stroke = { key, target: slipped ? stroke.target : target, time: performance.now() };
}

addEventListener("pointerdown", pointerDown, true);
addEventListener("mousedown", (event) => press?.open && press.refused && refuse(event), true);
addEventListener("click", click, true);
addEventListener("keydown", keyDown, true);
