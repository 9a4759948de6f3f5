// Tokens by turn: one stacked bar for each request, or each reply with its tool results.
const MOST_BARS = 240;

function turnsOf(messages) {
  const turns = [];
  let last;
  for (const message of messages) {
    const isResult = message.role === "tool" || (message.role === "user" && !["user", "summary", "media"].includes(message.kind));
    if (!last || !(isResult || (message.role === "assistant" && last.role === "assistant"))) turns.push([]);
    turns.at(-1).push(message);
    last = message;
  }
  return turns;
}

/** `[kind, tokens, kept]`, the largest first. */
function byKind(messages) {
  return [...Map.groupBy(messages, (message) => message.kind)]
    .map(([kind, own]) => [kind, sum(own, (each) => each.tokens), sum(own, (each) => each.kept)])
    .sort((a, b) => b[1] - a[1]);
}

/** With `isRunning`, each bar also holds all the turns before it. */
function turnChart(messages, isRunning, open) {
  const turns = turnsOf(messages);
  const step = Math.ceil(turns.length / MOST_BARS);
  const groups = Array.from({ length: Math.ceil(turns.length / step) }, (_, at) => turns.slice(at * step, (at + 1) * step).flat());
  const stacks = groups.map((group) => (isRunning ? messages.slice(0, group.at(-1).index + 1) : group));
  const order = byKind(messages).map(([kind]) => kind);
  const tallest = Math.max(...stacks.map((stack) => sum(stack, (each) => each.tokens)));
  const unit = 10 ** Math.floor(Math.log10(tallest)) / 2;
  const top = Math.ceil(tallest / unit) * unit;
  const piece = (selector, tokens) => tokens > 0 && h(selector, { style: { height: `${(tokens / top) * 100}%` } });
  const bars = groups.map((group, at) => {
    const name = step > 1 ? `Turns ${at * step + 1}–${Math.min(turns.length, (at + 1) * step)}` : `Turn ${at + 1}`;
    const kinds = byKind(stacks[at]).sort((a, b) => order.indexOf(a[0]) - order.indexOf(b[0]));
    const title = `${name}${isRunning ? " and all before" : ""}: ${kinds.map(([kind, tokens, kept]) => `${kind} ${number(tokens)} (${number(kept)} kept)`).join(", ")}`;
    return h("button.turn", { title, ariaLabel: title, onclick: () => open(name, group) },
      kinds.map(([kind, , kept]) => piece(`i.${kind}`, kept)),
      kinds.map(([kind, tokens, kept]) => piece(`i.gone.${kind}`, tokens - kept)));
  });
  arrowKeys(bars);
  return h("div.chart",
    h("div.scale", [top, top / 2, 0].map((value) => h("small", short(value)))),
    h("div.bars", { role: "group", ariaLabel: "Tokens by turn" }, bars),
    h("div.axis", h("small", "turn 1"), step > 1 && h("small", `${step} turns a bar`), h("small", `turn ${number(turns.length)}`)));
}
