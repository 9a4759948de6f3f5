// A zoomable treemap of files. Only what is large enough to see is drawn, so any repository is quick.
const LEVELS = ["omitted", "signatures", "parts", "whole"];
const TITLE_HEIGHT = 18;
const LEAST_AREA = 150; // square pixels

/** Folders with a `size`, a `count` of files and the best `level` of detail inside them. */
function treeOf(files, name, sizeOf) {
  const folder = (name, parent) => ({ name, parent, children: new Map(), size: 0, count: 0, level: 0 });
  const root = folder(name);
  for (const file of files.filter(sizeOf)) {
    let node = root;
    for (const part of file.path.split("/")) {
      if (!node.children.has(part)) node.children.set(part, folder(part, node));
      node = node.children.get(part);
    }
    for (node.file = file; node; node = node.parent) {
      node.size += sizeOf(file);
      node.count += 1;
      node.level = Math.max(node.level, LEVELS.indexOf(file.detail));
    }
  }
  return root;
}

/** The squarified layout of Bruls, Huizing and van Wijk: a row grows while its tiles get closer to squares. */
function* squarify(nodes, width, height) {
  const scale = (width * height) / sum(nodes, (node) => node.size);
  for (let start = 0, x = 0, y = 0; start < nodes.length; ) {
    const wide = width - x > height - y;
    const side = wide ? height - y : width - x;
    let end = start, area = 0;
    for (let best = Infinity; end < nodes.length; end++) {
      const grown = area + nodes[end].size * scale;
      const square = (grown / side) ** 2;
      const worst = Math.max((nodes[start].size * scale) / square, square / (nodes[end].size * scale));
      if (worst > best) break;
      [best, area] = [worst, grown];
    }
    const depth = area / side;
    for (let along = 0; start < end; start++) {
      const length = (nodes[start].size * scale) / depth;
      yield [nodes[start], ...(wide ? [x, y + along, depth, length] : [x + along, y, length, depth])];
      along += length;
    }
    if (wide) x += depth;
    else y += depth;
  }
}

/** A folder's children, largest first. Specks with nothing in the pack share one tile. */
function visible(folder, area) {
  const children = [...folder.children.values()];
  const isSpeck = (node) => !node.level && (node.size / folder.size) * area < LEAST_AREA;
  const specks = children.filter(isSpeck);
  const count = sum(specks, (node) => node.count);
  const rest = {
    name: `${number(count)} small files`, parent: folder, size: sum(specks, (node) => node.size), count, level: 0,
    children: new Map(specks.map((node) => [node.name, node])), isRest: true,
  };
  const canMerge = specks.length > 1 && specks.length < children.length;
  return (canMerge ? [rest, ...children.filter((node) => !isSpeck(node))] : children).sort((a, b) => b.size - a.size);
}

function treemap(openFile) {
  const map = h("div.map", { role: "group", ariaLabel: "Files by tokens" });
  const trail = h("nav.trail", { ariaLabel: "Folder" });
  let current;

  const ancestry = (node) => (node ? [...ancestry(node.parent), node] : []);
  const pathOf = (node) => ancestry(node).slice(1).filter((each) => !each.isRest || each === node).map((each) => each.name).join("/");

  function tiles(folder, width, height) {
    return [...squarify(visible(folder, width * height), width, height)].map(([node, x, y, w, tall]) => {
      const style = { left: `${x}px`, top: `${y}px`, width: `${w}px`, height: `${tall}px` };
      const what = node.file ? DETAILS[node.file.detail] : counted(node.count, "file");
      const title = `${pathOf(node)}: ${number(node.size)} tokens, ${what}`;
      const button = { title, ariaLabel: title, tabIndex: -1, onclick: () => (node.file ? openFile(node.file) : zoom(node)) };
      const name = node.file || node.isRest ? node.name : `${node.name}/`;
      const hasTitle = w > 56 && tall > 50;
      const isOpen = !node.file && !node.isRest && (hasTitle || node.level) && w > 8 && tall > 8;
      const inside = isOpen && [w - 4, tall - 2 - (hasTitle ? TITLE_HEIGHT : 2)];
      const specksOnly = isOpen && !node.level && (inside[0] * inside[1]) / node.children.size < LEAST_AREA;
      if (!isOpen || specksOnly) {
        const size = node.file?.shown && w > 90 ? `${short(node.file.shown)} of ${short(node.file.tokens)}` : short(node.size);
        const label = w > 44 && tall > 19 && [h("span", name), tall > 36 && h("small", size)];
        return h(`button.tile.${LEVELS[node.level]}`, { ...button, style }, label);
      }
      return h("div.folder", { style },
        h("button", button, hasTitle && h("span", name, " ", h("small", short(node.size)))),
        h("div", { style: { top: `${hasTitle ? TITLE_HEIGHT : 2}px` } }, tiles(node, ...inside)));
    });
  }

  function draw() {
    const drawn = map.clientWidth ? tiles(current, map.clientWidth, map.clientHeight) : [];
    const buttons = drawn.map((tile) => tile.querySelector("button") ?? tile);
    arrowKeys(buttons);
    fill(map, drawn);
    fill(trail, ancestry(current).map((node) =>
      node === current ? h("b", node.name) : [link(node.name, () => zoom(node)), h("span.muted", "/")]));
    return buttons;
  }

  function zoom(folder) {
    current = folder;
    draw()[0]?.focus({ preventScroll: true });
  }

  function show(root) {
    current = root;
    for (let only; current.children.size === 1 && !(only = [...current.children.values()][0]).file; ) current = only;
    draw();
  }

  map.onkeydown = (event) => ["Escape", "Backspace"].includes(event.key) && current.parent ? zoom(current.parent) : true;
  new ResizeObserver(draw).observe(map);
  return { map, trail, show };
}
