// Written by `ctxprune install pi`; `ctxprune uninstall pi` removes it. Edits are lost at the next install.
// It only carries events to `ctxprune hook pi`. When that fails, Pi goes on as it would without it.
import { execFile } from "node:child_process";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

const SETUP = { program: "ctxprune", mcp: ["mcp"] };
const GUARDED = ["write", "edit", "bash"];
const WATCHED = ["read", "mcp__ctxprune__read", "mcp__ctxprune__pack"];

function ask(ctx: ExtensionContext, name: string, fields: object): Promise<any> {
  const session = { session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd };
  const event = { hook_event_name: name, transcript_path: ctx.sessionManager.getSessionFile(), ...session, ...fields };
  return new Promise((resolve) => {
    const limits = { timeout: 30_000, maxBuffer: 16_000_000, windowsHide: true };
    const child = execFile(SETUP.program, ["hook", "pi"], limits, (error, stdout) => {
      try {
        resolve(error ? {} : JSON.parse(stdout).hookSpecificOutput);
      } catch {
        resolve({});
      }
    });
    child.stdin?.on("error", () => {}).end(JSON.stringify(event));
  });
}

// The whole branch, also from before earlier compactions.
function messages(ctx: ExtensionContext): any[] {
  return ctx.sessionManager.getBranch().flatMap((entry) => (entry.type === "message" ? [entry.message] : []));
}

function call(event: { toolName: string; toolCallId: string; input: object }) {
  return { tool_name: event.toolName, tool_use_id: event.toolCallId, tool_input: event.input };
}

export default function (pi: ExtensionAPI) {
  if (SETUP.mcp) pi.registerMcpServer("ctxprune", { command: SETUP.program, args: SETUP.mcp, exposure: "direct" });

  pi.on("tool_call", async (event, ctx) => {
    if (!GUARDED.includes(event.toolName)) return;
    const answer = await ask(ctx, "PreToolUse", call(event));
    if (answer.permissionDecision === "deny") return { block: true, reason: answer.permissionDecisionReason };
  });

  pi.on("tool_result", async (event, ctx) => {
    const [block, ...others] = event.content;
    // A read made by a script is data for that script, and must be whole.
    if (!WATCHED.includes(event.toolName) || event.isError || event.parentToolCallId) return;
    if (block?.type !== "text" || others.length) return;
    const cut = (event.details as any)?.truncation;
    const tool_response = { text: block.text, page_lines: cut?.truncated ? cut.outputLines : undefined };
    const answer = await ask(ctx, "PostToolUse", { ...call(event), tool_response });
    if (answer.updatedToolOutput) return { content: [{ type: "text", text: answer.updatedToolOutput }], details: {} };
  });

  pi.on("session_before_compact", async (event, ctx) => {
    const asked = event.customInstructions ? [{ role: "user", content: event.customInstructions }] : [];
    const { summary } = await ask(ctx, "PreCompact", { messages: [...messages(ctx), ...asked] });
    const { firstKeptEntryId, tokensBefore } = event.preparation;
    if (summary) return { compaction: { summary, firstKeptEntryId, tokensBefore } };
  });

  let resumed = false;
  pi.on("session_start", async (event, ctx) => {
    resumed = event.reason !== "reload" && messages(ctx).length > 0;
  });

  pi.on("before_agent_start", async (_event, ctx) => {
    if (!resumed) return;
    resumed = false;
    const { additionalContext } = await ask(ctx, "SessionStart", { source: "resume", messages: messages(ctx) });
    if (additionalContext) return { message: { customType: "ctxprune", content: additionalContext, display: false } };
  });
}
