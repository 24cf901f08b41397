// Draws a control-flow graph in layers. An edge that spans several gets a waypoint in each, so that
// it goes around blocks, and each node is put as near as it can be to the middle of its neighbours.
"use strict";

const BLOCK_WIDTH = 48, BLOCK_HEIGHT = 20, WAYPOINT_WIDTH = 2, GAP = 10, LAYER_HEIGHT = 48, MARGIN = 24;
// Past this many, edges go straight.
const MAX_WAYPOINTS = 40000;

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// `blocks` is in reverse postorder. Each edge has its nodes from top to bottom.
function layOut(blocks) {
  const newNode = (width, layer) => ({ width, layer, x: 0, above: [], below: [] });
  const nodes = new Map(blocks.map(({ name }, index) => [name, { ...newNode(BLOCK_WIDTH, 0), index }]));
  const edges = [];
  for (const { name, successors } of blocks) {
    const from = nodes.get(name);
    for (const target of new Set(successors)) {
      const to = nodes.get(target), isBack = to.index <= from.index;
      if (!isBack) to.layer = Math.max(to.layer, from.layer + 1);
      edges.push({ isBack, ends: [from, to] });
    }
  }
  const layers = [];
  const add = node => ((layers[node.layer] ??= []).push(node), node);
  nodes.forEach(add);
  let room = MAX_WAYPOINTS;
  for (const edge of edges) {
    const [top, bottom] = [...edge.ends].sort((a, b) => a.layer - b.layer);
    edge.nodes = [top];
    for (let layer = top.layer + 1; layer < bottom.layer && room-- > 0; layer++) {
      edge.nodes.push(add(newNode(WAYPOINT_WIDTH, layer)));
    }
    edge.nodes.push(bottom);
    for (let i = 1; i < edge.nodes.length && top.layer < bottom.layer; i++) {
      edge.nodes[i].above.push(edge.nodes[i - 1]);
      edge.nodes[i - 1].below.push(edge.nodes[i]);
    }
  }
  for (const side of ["above", "below", "above"]) {
    for (const layer of side === "above" ? layers : [...layers].reverse()) spread(layer, side);
  }
  return { nodes, edges, all: layers.flat(), depth: layers.length };
}

function spread(layer, side) {
  const mean = numbers => numbers.reduce((a, b) => a + b, 0) / numbers.length;
  for (const node of layer) node.wish = node[side].length ? mean(node[side].map(it => it.x)) : node.x;
  layer.sort((a, b) => a.wish - b.wish);
  let free = -Infinity;
  for (const node of layer) {
    node.x = Math.max(node.wish, free + node.width / 2);
    free = node.x + node.width / 2 + GAP;
  }
  const drift = mean(layer.map(it => it.x - it.wish));
  for (const node of layer) node.x -= drift;
}

function edgePath({ nodes, ends: [from, to], isBack }) {
  const y = node => node.layer * LAYER_HEIGHT, half = BLOCK_HEIGHT / 2;
  if (from === to) return `M${from.x + BLOCK_WIDTH / 2},${y(from) + 5} c18,8 18,-18 1,-10`;
  const [path, way] = from === nodes[0] ? [nodes, 1] : [[...nodes].reverse(), -1];
  const x = node => node.x + (isBack && node.width === BLOCK_WIDTH ? BLOCK_WIDTH / 3 : 0);
  let text = `M${x(from)},${y(from) + way * half}`;
  for (let i = 1; i < path.length; i++) {
    const [a, b] = [path[i - 1], path[i]], middle = (y(a) + y(b)) / 2;
    text += ` C${x(a)},${middle} ${x(b)},${middle} ${x(b)},${y(b) - way * half}`;
    if (b !== to) text += ` v${way * BLOCK_HEIGHT}`;
  }
  return text;
}

// `decorate` is given each block and its element.
function drawGraph(blocks, decorate) {
  const { nodes, edges, all, depth } = layOut(blocks);
  const left = all.reduce((x, it) => Math.min(x, it.x - it.width / 2), Infinity) - MARGIN;
  const width = all.reduce((x, it) => Math.max(x, it.x + it.width / 2), -Infinity) + MARGIN - left;
  const height = (depth - 1) * LAYER_HEIGHT + 2 * MARGIN;
  const arrow = { id: "arrow", viewBox: "0 0 6 6", refX: 6, refY: 3, markerWidth: 6, markerHeight: 6, orient: "auto" };
  const picture = svg("svg", { width, height, viewBox: `${left} ${-MARGIN} ${width} ${height}` },
    svg("marker", arrow, svg("path", { d: "M0,0 L6,3 L0,6 z" })));
  for (const edge of edges) picture.append(svg("path", { class: edge.isBack ? "edge back" : "edge", d: edgePath(edge) }));
  for (const block of blocks) {
    const { x, layer } = nodes.get(block.name);
    const box = { x: -BLOCK_WIDTH / 2, y: -BLOCK_HEIGHT / 2, width: BLOCK_WIDTH, height: BLOCK_HEIGHT, rx: 4 };
    const element = svg("g", { class: "block", transform: `translate(${x},${layer * LAYER_HEIGHT})` },
      svg("rect", box), svg("text", {}, `%${block.name}`));
    decorate(block, element);
    picture.append(element);
  }
  return picture;
}
