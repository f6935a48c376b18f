// A differential flame graph, with callers above their callees.

const FRAME_HEIGHT_PX = 21;
const MIN_FRAME_SHARE = 0.003;

/** Merges the stacks into a tree. A stack's width is its larger time, so that one which only the base has shows too. */
function buildCallTree(stacks) {
  const createNode = (name, parent) => ({
    name,
    parent,
    children: new Map(),
    base: 0,
    new: 0,
    width: 0,
    selfChange: 0,
  });
  const root = createNode("all", null);
  for (const stack of stacks) {
    let node = root;
    for (const name of stack.frames) {
      if (!node.children.has(name)) node.children.set(name, createNode(name, node));
      node = node.children.get(name);
    }
    node.selfChange += stack.new - stack.base;
    for (; node; node = node.parent) {
      node.base += stack.base;
      node.new += stack.new;
      node.width += Math.max(stack.base, stack.new);
    }
  }
  return root;
}

/** Returns the frames to draw when `focus` takes the full width: its callers, itself, and its visible callees. */
function layOutFrames(focus) {
  const frames = [];
  for (let node = focus; node; node = node.parent) frames.unshift({ node, left: 0, share: 1 });
  frames.forEach((frame, depth) => (frame.depth = depth));
  for (let index = frames.length - 1; index < frames.length; index++) {
    let { left } = frames[index];
    for (const node of [...frames[index].node.children.values()].sort((a, b) => b.width - a.width)) {
      const share = node.width / focus.width;
      if (share >= MIN_FRAME_SHARE) frames.push({ node, left, share, depth: frames[index].depth + 1 });
      left += share;
    }
  }
  return frames;
}

function describeFrame(node) {
  const times = `${formatValue(node.base, "ns")} to ${formatValue(node.new, "ns")}`;
  return `${node.name}: ${times} with its callees; self time ${formatAddedTime(node.selfChange)}`;
}

function createFlameGraph(stacks) {
  const root = buildCallTree(stacks);
  const maxChange = layOutFrames(root).reduce((max, { node }) => Math.max(max, Math.abs(node.selfChange)), 0);
  const graph = createElement("div", "flame");
  const details = createElement("p", "frame-details", describeFrame(root));
  const createFrame = ({ node, left, share, depth }) => {
    const frame = createElement("button", "", node.name);
    const strength = maxChange > 0 ? Math.round(60 * Math.min(Math.abs(node.selfChange) / maxChange, 1)) : 0;
    Object.assign(frame.style, {
      left: `${100 * left}%`,
      width: `${100 * share}%`,
      top: `${depth * FRAME_HEIGHT_PX}px`,
      background: `color-mix(in srgb, var(${node.selfChange > 0 ? "--bad" : "--accent"}) ${strength}%, var(--band))`,
    });
    frame.ariaLabel = describeFrame(node);
    frame.onmouseenter = frame.onfocus = () => details.replaceChildren(describeFrame(node));
    frame.onclick = () => {
      drawFrames(node);
      graph.children[depth].focus();
    };
    return frame;
  };
  const drawFrames = (focus) => {
    const frames = layOutFrames(focus);
    graph.replaceChildren(...frames.map(createFrame));
    graph.style.height = `${(frames.at(-1).depth + 1) * FRAME_HEIGHT_PX}px`;
  };
  drawFrames(root);
  const columns = [{ title: "stack", cell: (row) => row.frames.join(" > ") }, ...COST_COLUMNS];
  const byAddedTime = [...stacks].sort((a, b) => b.new - b.base - (a.new - a.base));
  return createElement(
    "div",
    "",
    graph,
    details,
    createDisclosure("Figures", () => createTable(columns, byAddedTime)),
  );
}
