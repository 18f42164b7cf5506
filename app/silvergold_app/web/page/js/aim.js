// The card in the player's hand: which one, which way round, and where. What is legal comes from the server's list.

import { SIDE, columnOf, rowOf } from "./outline.js";

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const within = (value, highest) => Math.max(0, Math.min(highest, Math.round(value)));
const cellAt = ([x, y]) => within(y - 0.5, SIDE - 1) * SIDE + within(x - 0.5, SIDE - 1);

export class Aim {
  constructor(view) {
    this.shapes = view.shapes;
    this.cards = [view.drawn, ...view.hand];
    this.placements = view.turn.placements;
    this.slot = this.placements[0]?.slot ?? 0;
    this.orientations = this.cards.map((_, slot) => this.fitsOf(slot)[0]?.orientation ?? 0);
    this.position = null;
    this.settle(false);
  }

  fitsOf(slot) {
    return this.placements.filter((placement) => placement.slot === slot);
  }

  shapeOf(slot, orientation = this.orientations[slot]) {
    return this.shapes[this.cards[slot]][orientation];
  }

  cellsOf({ slot, orientation, position }) {
    return this.shapeOf(slot, orientation).cells.map((cell) => cell + position);
  }

  // In cells from the board's top-left corner.
  middleOf(placement) {
    const cells = this.cellsOf(placement);
    return [mean(cells.map(columnOf)) + 0.5, mean(cells.map(rowOf)) + 0.5];
  }

  get orientation() {
    return this.orientations[this.slot];
  }

  get fits() {
    return this.fitsOf(this.slot);
  }

  get fitsAsItLies() {
    return this.fits.filter((placement) => placement.orientation === this.orientation);
  }

  get ghost() {
    return this.position === null ? null : { slot: this.slot, orientation: this.orientation, position: this.position };
  }

  get legal() {
    return this.fitsAsItLies.find((placement) => placement.position === this.position);
  }

  take({ slot, orientation, position }) {
    Object.assign(this, { slot, position });
    this.orientations[slot] = orientation;
  }

  lift() {
    this.position = null;
  }

  // Marks the ghost's place as one that the player chose, and not one that the mouse only passed over.
  settle(pinned) {
    Object.assign(this, { settled: this.position, pinned });
  }

  goBack() {
    this.position = this.settled;
  }

  covers(point) {
    return Boolean(this.ghost) && this.cellsOf(this.ghost).includes(cellAt(point));
  }

  // Changes the card or its orientation, and keeps the ghost where it was.
  #inPlace(change) {
    const middle = this.ghost && this.middleOf(this.ghost);
    change();
    if (middle) this.pointAt(middle);
  }

  choose(slot) {
    if (this.cards[slot]) this.#inPlace(() => (this.slot = slot));
  }

  // `way` is "turned" or "mirrored".
  reorient(way) {
    this.#inPlace(() => (this.orientations[this.slot] = this.shapeOf(this.slot)[way]));
  }

  #putCorner(column, row) {
    const { width, height } = this.shapeOf(this.slot);
    this.position = within(row, SIDE - height) * SIDE + within(column, SIDE - width);
  }

  #nearestCovering(placements, [x, y]) {
    const cell = cellAt([x, y]);
    const distance = (placement) => Math.hypot(...this.middleOf(placement).map((value, axis) => value - [x, y][axis]));
    const covering = placements.filter((placement) => this.cellsOf(placement).includes(cell));
    return covering.sort((one, other) => distance(one) - distance(other))[0];
  }

  // Centres the ghost on a point, or slides it to a legal place that covers the point.
  pointAt(point) {
    const [x, y] = this.middleOf({ slot: this.slot, orientation: this.orientation, position: 0 });
    this.#putCorner(point[0] - x, point[1] - y);
    if (!this.legal) this.position = this.#nearestCovering(this.fitsAsItLies, point)?.position ?? this.position;
  }

  // Like pointAt, but it also turns the card if only that makes it fit there.
  fitAt(point) {
    this.pointAt(point);
    const turned = !this.legal && this.#nearestCovering(this.fits, point);
    if (turned) this.take(turned);
  }

  nudge(right, down) {
    if (this.ghost) this.#putCorner(columnOf(this.position) + right, rowOf(this.position) + down);
    else this.position = this.fitsAsItLies[0]?.position ?? 0;
  }

  nextFit() {
    const fits = this.fits;
    if (fits.length) this.take(fits[(fits.indexOf(this.legal) + 1) % fits.length]);
  }
}
