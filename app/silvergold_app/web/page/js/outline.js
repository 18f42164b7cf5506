// The geometry of cells: SVG paths around any group of them.

export const SIDE = 8;
export const CELL = 100;
export const rowOf = (cell) => Math.floor(cell / SIDE);
export const columnOf = (cell) => cell % SIDE;
export const centreOf = (cell) => [(columnOf(cell) + 0.5) * CELL, (rowOf(cell) + 0.5) * CELL];
export const columnName = (column) => "abcdefgh"[column];
export const cellName = (cell) => `${columnName(columnOf(cell))}${rowOf(cell) + 1}`;

// Clockwise round a cell: the corner where an edge starts, and the way it runs. Outside is to its left.
const EDGES = [
  { corner: [0, 0], along: [1, 0] },
  { corner: [1, 0], along: [0, 1] },
  { corner: [1, 1], along: [-1, 0] },
  { corner: [0, 1], along: [0, -1] },
];

// Closed walks along the border, a cell's edge at a time. Cells that meet only at a corner stay apart.
function loops(cells) {
  const inside = new Set(cells.map((cell) => `${columnOf(cell)},${rowOf(cell)}`));
  const edges = new Map();
  for (const cell of cells) {
    EDGES.forEach(({ corner, along }, side) => {
      const out = [along[1], -along[0]];
      if (inside.has(`${columnOf(cell) + out[0]},${rowOf(cell) + out[1]}`)) return;
      const [x, y] = [columnOf(cell) + corner[0], rowOf(cell) + corner[1]];
      edges.set(`${x},${y},${side}`, { x, y, side, along, out });
    });
  }
  const following = ({ x, y, side, along }) =>
    [1, 0, 3].map((turn) => edges.get(`${x + along[0]},${y + along[1]},${(side + turn) % 4}`)).find(Boolean);
  const walked = new Set();
  const found = [];
  for (const first of edges.values()) {
    const loop = [];
    for (let edge = first; !walked.has(edge); edge = following(edge)) {
      walked.add(edge);
      loop.push(edge);
    }
    if (loop.length) found.push(loop);
  }
  return found;
}

// Where an edge starts, moved `distance` outwards from both it and the edge before.
function pushedOut(edge, before, distance) {
  const share = edge.side === before.side ? distance / 2 : distance;
  return [edge.x, edge.y].map((start, axis) => start * CELL + (edge.out[axis] + before.out[axis]) * share);
}

export function roundedOutline(cells, inset = 4, radius = 16) {
  const paths = loops(cells).map((loop) => {
    const corners = loop.flatMap((edge, index) => {
      const before = loop.at(index - 1);
      if (edge.side === before.side) return [];
      const corner = pushedOut(edge, before, -inset);
      const shifted = (way, by) => corner.map((value, axis) => value + way[axis] * by);
      return `${shifted(before.along, -radius)}Q${corner} ${shifted(edge.along, radius)}`;
    });
    return `M${corners.join("L")}Z`;
  });
  return paths.join("");
}

// The same for the same place every time, so that a coast keeps still.
export const noise = (x, y) => Math.abs(Math.sin(x * 12.9898 + y * 78.233) * 43758.5453) % 1;

export function coastline(cells) {
  const paths = loops(cells).map((loop) => {
    const points = loop.flatMap((edge, index) => {
      const beach = (part) => 7 + 13 * noise(edge.x + part, edge.y + edge.side);
      const between = (part) =>
        [edge.x, edge.y].map((start, axis) => (start + edge.along[axis] * part) * CELL + edge.out[axis] * beach(part));
      return [pushedOut(edge, loop.at(index - 1), 11), between(0.35), between(0.65)];
    });
    const middle = (index) => points[index].map((value, axis) => Math.round((value + points.at(index - 1)[axis]) / 2));
    const curves = points.map((point, index) => `Q${point.map(Math.round)} ${middle((index + 1) % points.length)}`);
    return `M${middle(0)}${curves.join("")}Z`;
  });
  return paths.join("");
}
