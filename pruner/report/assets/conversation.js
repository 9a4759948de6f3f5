// The page for a conversation.
const STRATEGIES = {
  none: "nothing was cut", trim: "results were trimmed in place",
  summary: "old turns were summarized", model: "a model summarized old turns",
};
const FATES = ["kept", "trimmed", "summarized", "removed"];
const saving = (event) => percent(1 - event.tokens_after / (event.tokens_before || 1));

function meter(tone, solid, whole, most) {
  const width = (tokens) => ({ style: { width: `${(Math.max(0, tokens) / (most || 1)) * 100}%` } });
  return h(`div.meter.${tone}`, h("i", width(solid)), h("i.gone", width(whole - solid)));
}

function openMessages(title, messages) {
  openDrawer(title, messages.map((message) => h("article",
    h("h3", `#${message.index + 1} ${message.label}`),
    h("p.facts", badge(message.kind), badge(message.fate),
      `${number(message.kept)} of ${number(message.tokens)} tokens stay in place`, message.ids.map(showCommand)),
    message.after && [h("h4", "What the model now sees"), h("pre.text", message.after), h("h4", "Before")],
    message.before && h("pre.text", message.before))));
}

function turnCard(messages) {
  const chart = h("div");
  const draw = (key) => fill(chart, turnChart(messages, key === "running", openMessages));
  draw("each");
  return h("section.card",
    h("div.tools", h("h2.trail", "Tokens by turn"), h("div.legend", byKind(messages).map(([kind]) => badge(kind))),
      choices("Height", { each: "Each turn", running: "Running total" }, draw)),
    chart,
    h("p.muted.hint", "Solid stays in place; faded was cut or summarized. Click a turn to read it. Keys: arrows, Enter."));
}

function kindCard(event, messages) {
  const rows = byKind(messages).map(([kind, ...sizes]) => [kind, kind, ...sizes]);
  const frame = event.tokens_before - sum(messages, (each) => each.tokens);
  const added = event.tokens_after - frame - sum(messages, (each) => each.kept);
  if (frame > 0) rows.push(["system", "system and tools", frame, frame]);
  if (added > 0) rows.push(["summary", "new summary", 0, added]);
  const most = Math.max(...rows.flatMap((row) => row.slice(2)));
  return card("Tokens by kind", "Each message counts under its largest kind.", table(rows, {
    Kind: ([kind, name]) => badge(kind, name),
    " .wide": ([kind, , before, after]) => meter(kind, after, before, most),
    "Before.number": (row) => number(row[2]),
    "After.number": (row) => number(row[3]),
  }, 20));
}

function removedCard(event) {
  const rows = Object.entries(event.removed);
  const most = Math.max(...Object.values(event.removed));
  return card("Removed, by kind", "This record has totals only, and no messages.", table(rows, {
    Kind: ([kind]) => badge(kind),
    " .wide": ([kind, tokens]) => meter(kind, tokens, tokens, most),
    "Tokens.number": ([, tokens]) => number(tokens),
  }, 20));
}

function messageCard(messages) {
  const list = h("div");
  const filter = { fate: "all", words: "" };
  function update(change) {
    const { fate, words } = Object.assign(filter, change);
    const found = messages.filter((each) => [each.fate, "all"].includes(fate)
      && [each.label, each.kind, ...each.ids].join(" ").toLowerCase().includes(words));
    fill(list, table(found, {
      "#.number": (each) => number(each.index + 1),
      Kind: (each) => badge(each.kind),
      "Message.wide": (each) => link(each.label || `(${each.role})`, () => openMessages(`Message ${each.index + 1}`, [each])),
      "Tokens.number": (each) => number(each.tokens),
      "Kept.number": (each) => number(each.kept),
      Fate: (each) => badge(each.fate),
      "Bring it back.recall": (each) => each.ids.map(showCommand),
    }, 25));
  }
  const counts = FATES.map((fate) => [fate, messages.filter((each) => each.fate === fate).length]).filter(([, count]) => count);
  const options = [["all", messages.length], ...counts].map(([fate, count]) => [fate, `${fate} ${number(count)}`]);
  update();
  const hasSummary = messages.some((each) => each.fate === "summarized");
  return card("Messages", hasSummary && "What the user typed in summarized turns moves into the summary word for word.",
    h("div.tools", searchBox("Filter messages", (words) => update({ words })),
      choices("Fate", Object.fromEntries(options), (fate) => update({ fate }))),
    list);
}

function archiveCard(originals) {
  return card("Archived originals", "Each command prints the whole text, on the machine that compacted it.", table(originals, {
    "Original.wide": (each) => (each.lines ? h("span.clipped", each.label) : h("span.muted", "not in this archive")),
    "Lines.number": (each) => number(each.lines),
    "Bring it back.recall": (each) => showCommand(each.id),
  }, 6));
}

function eventView({ event, messages: rows, originals, summary }) {
  const messages = rows.map(({ fate, ...row }) => ({ ...fate, ...row }));
  const whole = messages.filter((each) => each.fate === "kept").length;
  return [
    h("div.figures",
      figure("Before", `${number(event.tokens_before)} tokens`, `trigger: ${event.trigger}`),
      figure("After", `${number(event.tokens_after)} tokens`, event.budget > 0 && `of ${number(event.budget)}`),
      figure("Saved", saving(event), STRATEGIES[event.strategy]),
      messages.length > 0 && figure("Messages kept whole", number(whole), `of ${number(messages.length)}`)),
    event.notes.map((note) => h("p.task", note)),
    !messages.length ? removedCard(event) : [
      turnCard(messages),
      h("div.pair", kindCard(event, messages), originals.length > 0 && archiveCard(originals)),
      messageCard(messages),
      summary && card("Summary", "What stands in place of the summarized turns.", h("pre.text", { tabIndex: 0 }, summary)),
    ],
  ];
}

function eventList(select) {
  const most = data.events.reduce((most, { event }) => Math.max(most, event.tokens_before), 0);
  return card("Compactions", "Newest first. Choose one to see it below.", table(data.events.toReversed(), {
    "Compaction.nowrap": (row) => link(row.title, () => select(row)),
    Trigger: ({ event }) => event.trigger,
    Strategy: ({ event }) => event.strategy,
    " .wide": ({ event }) => meter("read", event.tokens_after, event.tokens_before, most),
    "Before.number": ({ event }) => number(event.tokens_before),
    "After.number": ({ event }) => number(event.tokens_after),
    "Saved.number": ({ event }) => saving(event),
  }, 8));
}

const view = h("div.stack");
const isOfMany = data.events.length > 1;
const select = (row) => fill(view, isOfMany && h("h2.chosen-title", row.title), eventView(row));
fill(main, heading(data.name, "conversation"), isOfMany && eventList(select), view);
if (data.events.length) select(data.events.at(-1));
else fill(view, card("No compactions", "Nothing has had to be cut yet."));
