// The page for a pack.
const DETAILS = { whole: "whole", parts: "in parts", signatures: "signatures", omitted: "left out" };
const files = new Map(data.files.map((file) => [file.path, file]));
const symbols = data.symbols.map(({ symbol, ...row }) => ({ ...symbol, ...row }));
const packed = data.files.filter((file) => file.detail !== "omitted");
const about = data.files.some((file) => file.estimated) ? "≈" : "";

const detailOf = (item) => badge(item.detail, item.kind && item.detail === "signatures" ? "signature" : DETAILS[item.detail]);
const sizeOf = (file) => (file.estimated ? "≈" : "") + number(file.tokens);
const recall = (path, start, end) => showCommand((data.base ? `${data.base}/` : "") + path + (start ? `:${start}-${end}` : ""));
const nameOf = (symbol) => (symbol.kind === "chunk" ? `lines ${symbol.start_line}–${symbol.end_line}` : symbol.name);

function reasons(symbol, most = Infinity) {
  const weight = (value) => value !== 0 && h("small", ` ${value > 0 ? "+" : "−"}${Math.abs(value).toFixed(1)}`);
  const all = Object.entries(symbol.signals);
  return h("ul.reasons", all.slice(0, most).map(([reason, value]) => h("li", reason, weight(value))),
    all.length > most && h("li", h("small", `${all.length - most} more`)));
}

function code(file, first = 1, last = Infinity) {
  return h("div.code", { tabIndex: 0 }, file.runs.filter((run) => run.end >= first && run.start <= last).map((run) => {
    const [start, end] = [Math.max(first, run.start), Math.min(last, run.end)];
    if (run.text === null) return h("div.gap", `${counted(end - start + 1, "line")} left out`, recall(file.path, start, end));
    const text = run.text.split("\n").slice(start - run.start, end - run.start + 1).join("\n");
    const numbers = Array.from({ length: end - start + 1 }, (_, at) => start + at).join("\n");
    return h("div.run", h("pre.gutter", { ariaHidden: "true" }, numbers), h("pre", text));
  }));
}

function openFile(file, chosen) {
  const own = symbols.filter((symbol) => symbol.path === file.path);
  const columns = {
    "Rank.number": (symbol) => number(symbol.rank),
    "Symbol and reasons.wide": (symbol) => [
      h("b.name", nameOf(symbol)), h("span.muted", ` line ${symbol.start_line}`), reasons(symbol)],
    Shown: detailOf,
  };
  openDrawer(file.path,
    h("p.facts", detailOf(file), `${number(file.shown ?? 0)} of ${sizeOf(file)} tokens are in the pack`, recall(file.path)),
    chosen && h("div.chosen",
      h("p.facts", h("b.name", nameOf(chosen)), detailOf(chosen), `${chosen.kind}, rank ${number(chosen.rank)}, score ${chosen.score}`),
      reasons(chosen),
      chosen.detail === "omitted" ? recall(file.path, chosen.start_line, chosen.end_line) : code(file, chosen.start_line, chosen.end_line)),
    own.length > 0 && [h("h3", "The file's ranked symbols"), table(own, columns, 3)],
    file.runs && [h("h3", "The file as the model sees it"), code(file)]);
}

function symbolTable(items, extra) {
  return table(items, {
    "Rank.number": (symbol) => number(symbol.rank),
    "Symbol and reasons.wide": (symbol) => [
      link(nameOf(symbol), () => openFile(files.get(symbol.path), symbol)),
      h("span.muted.place", `${symbol.path}:${symbol.start_line}`), reasons(symbol, 3)],
    Shown: detailOf,
    ...extra,
  }, 8);
}

function figures() {
  const total = sum(data.files, (file) => file.tokens);
  const shown = sum(packed, (file) => file.shown ?? 0);
  return h("div.figures",
    figure("Pack", `${number(data.tokens)} tokens`, `of ${number(data.budget)}, in ${data.tokenizer}`),
    figure("Repository", `${about}${short(total)} tokens`, `${percent(shown / (total || 1))} is in the pack`),
    figure("Files shown", number(packed.length), `of ${number(data.files.length)}`),
    figure("Ranked symbols shown", number(symbols.filter((symbol) => symbol.detail !== "omitted").length),
      `${number(symbols.filter((symbol) => symbol.detail === "whole").length)} of them whole`));
}

function mapCard() {
  const { map, trail, show } = treemap(openFile);
  const sizes = {
    all: (file) => file.tokens,
    source: (file) => (file.role === "source" || file.runs ? file.tokens : 0),
    pack: (file) => file.shown,
  };
  const sizeBy = (key) => show(treeOf(data.files, data.name, sizes[key]));
  const legend = Object.entries(DETAILS).map(([detail, text]) =>
    badge(detail, [text, h("small", number(data.files.filter((file) => file.detail === detail).length))]));
  sizeBy("all");
  return h("section.card",
    h("div.tools", trail, h("div.legend", legend), choices("Area", { all: "All files", source: "Source", pack: "Pack only" }, sizeBy)),
    map,
    h("p.muted.hint", "Area is tokens. Click a folder to zoom in, or a file for its code and reasons. Keys: arrows, Enter, Esc."));
}

function lists() {
  const [kept, missed, all, skipped] = [h("div"), h("div"), h("div"), h("div")];
  const byReason = [...Map.groupBy(data.skipped, ([, why]) => why).values()].sort((a, b) => a.length - b.length);
  function search(words) {
    const found = symbols.filter((symbol) => `${symbol.path}:${symbol.name}`.toLowerCase().includes(words));
    fill(kept, symbolTable(found.filter((symbol) => symbol.detail !== "omitted")));
    fill(missed, symbolTable(found.filter((symbol) => symbol.missing), { "Lacks.number": (symbol) => number(symbol.missing) }));
    fill(all, table(data.files.filter((file) => file.path.toLowerCase().includes(words)), {
      "File.wide": (file) => link(file.path, () => openFile(file)),
      Shown: detailOf,
      "In the pack.number": (file) => number(file.shown ?? 0),
      "Tokens.number": sizeOf,
    }));
    fill(skipped, table(byReason.flat().filter(([path]) => path.toLowerCase().includes(words)),
      { "Path.wide": ([path]) => path, Why: ([, why]) => why }));
  }
  search("");
  return [
    searchBox("Filter symbols and files", search),
    h("div.pair",
      card("In the pack", "Best first. A number is how much that reason counted.", kept),
      card("Just missed the budget", "The best of what did not fit, and the tokens that it lacks.", missed)),
    h("div.pair",
      card("Files", "Those in the pack, then the rest by rank.", all),
      data.skipped.length > 0 && card("Skipped", "These took no part. The rarest reasons come first.", skipped)),
  ];
}

fill(main,
  heading(data.name, "pack"),
  data.task && h("details.task", h("summary", h("span.muted", "Task "), data.task.slice(0, 300)), h("pre.text", data.task)),
  figures(), mapCard(), lists());
