"""Decides for each request: pass it on, replay an earlier compaction, or compact."""

import asyncio
import functools
import importlib
import logging
import os
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from weakref import WeakValueDictionary

from msgspec.structs import replace as amend

from pruner import history
from pruner.errors import PrunerError
from pruner.history.policy import Policy
from pruner.proxy.apis import Json, Overflow, TooLongError
from pruner.proxy.chat import Chat
from pruner.proxy.gauge import Gauge, is_credible, ratio_of
from pruner.proxy.local import LocalServer
from pruner.proxy.plan import DEFAULT_WINDOW, Plan, Settings
from pruner.proxy.prefix import Checkpoint, is_from_model, prefix_keys
from pruner.proxy.store import Compacted, Store, Turn, Usage
from pruner.tokens import Tokenizer
from pruner.tokens.models import without_download

log = logging.getLogger(__name__)

# Some clients end each request with a reminder that the next one lacks. This marks a key that leaves it out.
_THEN_A_REPLY = b"+"
_ATTEMPTS = 3
_LIMIT_ON_RETRY = 0.5
_WARM_UP_AT = 15_000  # tokens
_WORTH_A_CACHE_MISS = 0.8


class Planner:
    def __init__(self, settings: Settings, tokenizer: Tokenizer | None, store: Store, local: LocalServer) -> None:
        """With no tokenizer, each request's model picks one."""
        self._settings, self._tokenizer, self._store, self._local = settings, tokenizer, store, local
        self._compactor = ThreadPoolExecutor(1)  # one at a time bounds memory, and keeps other threads for counting
        self._locks: WeakValueDictionary[bytes, asyncio.Lock] = WeakValueDictionary()
        self._is_warm = False

    async def plan(self, chat: Chat, scope: str) -> Plan:
        """Saved before it is sent, so that a restart at any moment sends the same again."""
        keys = await asyncio.to_thread(prefix_keys, chat.messages, f"{scope} {chat.api.format}")
        async with self._locks.setdefault(keys[-1], asyncio.Lock()):
            plan, is_repeat = await self._continue(chat, keys)
            trigger = self._trigger(plan, is_repeat)
            cause = "it is the client's own compaction request"
            if trigger and not chat.compacts_itself:
                plan, cause = await self._compact(plan, trigger)
            if plan.cannot_fit:
                raise TooLongError(plan.tokens, plan.window, cause)
            self._save(plan)
        if plan.counted > _WARM_UP_AT and not self._is_warm:
            self._is_warm = True
            self._compactor.submit(_warm_up, plan.gauge.tokenizer)
        return plan

    async def retry(self, plan: Plan, overflow: Overflow) -> Plan | None:
        """A smaller request, if there is one."""
        if plan.chat.compacts_itself:
            return None
        refused = self._refused(plan, overflow)
        smaller, _ = await self._compact(refused, "upstream")
        if smaller.counted >= plan.counted:
            return None
        self._save(smaller)
        return smaller

    def remember(self, plan: Plan, overflow: Overflow) -> None:
        """For an overflow that came too late to retry: the client's next try will be compacted."""
        self._save(replace(plan, turn=amend(plan.turn, window=min(plan.tokens, overflow.window or plan.tokens))))

    def calibrate(self, plan: Plan, usage: Usage) -> None:
        if is_credible(usage.tokens, plan.counted):
            self._save(replace(plan, turn=amend(plan.turn, reported=usage.tokens)))
            if ratio := ratio_of(usage.tokens, plan.counted):
                self._store.save_ratio(f"{plan.turn.model} {plan.turn.tokenizer}", ratio)

    async def _continue(self, chat: Chat, keys: list[bytes]) -> tuple[Plan, bool]:
        """The request as it would go with no new compaction, and whether it has been seen before."""
        tokenizer = self._tokenizer or without_download(chat.model)
        counter = Gauge.of(tokenizer, None).tokenizer.name
        gauge = Gauge.of(tokenizer, self._store.ratio(f"{chat.model} {counter}"))
        seen, last = self._last_turn(chat, keys)
        checkpoint = self._store.checkpoint(last.checkpoint) if last else None
        if last and last.checkpoint and not checkpoint:
            last = None
        turn = await asyncio.to_thread(_next_turn, chat, gauge, last, seen, checkpoint)
        is_alike = last and (last.model, last.tokenizer) == (turn.model, turn.tokenizer)
        tokens = gauge.estimate(turn.fixed + turn.sent, last if is_alike else None)
        window = min(filter(None, (self._settings.window, await self._local.window(chat))), default=DEFAULT_WINDOW)
        plan = Plan(chat, keys, gauge, window, last, turn, checkpoint, tokens)
        return await self._measured(plan), seen == len(chat.messages)

    def _trigger(self, plan: Plan, is_repeat: bool) -> str | None:
        policy = plan.policy(self._settings)
        # A reply to this very request exists, and its thinking is bound to what was sent then.
        if is_repeat and plan.turn.reported and plan.tokens < policy.window:
            return None
        return policy.due(plan.tokens, 0 if is_repeat else plan.turn.calls)

    def _last_turn(self, chat: Chat, keys: list[bytes]) -> tuple[int, Turn | None]:
        lengths = {keys[-1]: len(chat.messages)}
        for length in range(len(chat.messages) - 1, 0, -1):
            lengths[keys[length]] = length
            if is_from_model(chat.messages[length]):
                lengths[keys[length] + _THEN_A_REPLY] = length
        found = self._store.first_known(list(lengths))
        return (lengths[found[0]], found[1]) if found else (0, None)

    def _save(self, plan: Plan) -> None:
        self._store.save_turn(plan.keys[-1], plan.turn)
        if plan.checkpoint and plan.checkpoint.covers < len(plan.chat.messages):
            self._store.save_turn(plan.keys[-2] + _THEN_A_REPLY, amend(plan.turn, is_partial=True))

    async def _measured(self, plan: Plan) -> Plan:
        tokens = await self._local.measure(plan.chat, plan.body, plan.window) if self._local.kind else None
        return plan if tokens is None else replace(plan, tokens=tokens, is_measured=True)

    def _refused(self, plan: Plan, overflow: Overflow) -> Plan:
        """Either the window is smaller than we were told, or our count is low."""
        window = overflow.window or (plan.window if self._local.kind else min(plan.window, plan.tokens))
        tokens = overflow.tokens or max(plan.tokens, window)
        return replace(plan, tokens=tokens, turn=amend(plan.turn, window=window if window < plan.window else None))

    async def _compact(self, plan: Plan, trigger: str) -> tuple[Plan, str]:
        """The better plan, and why it may still be too long."""
        rested = replace(plan, turn=amend(plan.turn, calls=0))
        scale, capacity = plan.scale, plan.policy(self._settings).capacity
        try:
            for _ in range(_ATTEMPTS):
                smaller, event = await self._attempt(rested, scale, trigger)
                if smaller.tokens <= capacity or smaller.scale <= scale * 1.01:
                    break
                scale = smaller.scale  # the server counts what is left as denser than what went
        except Exception as error:  # whatever went wrong, the request may still fit as it is
            cause = str(error) if isinstance(error, PrunerError) else f"compaction failed: {error!r:.200}"
            log.warning("%s: not compacted: %s", plan.turn.conversation, cause)
            return rested, cause
        cause = f"the system prompt, tools and user's words leave too little of a {plan.window:,}-token window"
        enough = plan.counted * (_WORTH_A_CACHE_MISS if trigger == "threshold" else 1)
        if smaller.counted >= enough or smaller.cannot_fit or not smaller.checkpoint:
            return rested, cause
        before, after = plan.tokens, smaller.tokens
        turn = amend(smaller.turn, checkpoint=self._store.save_checkpoint(smaller.checkpoint))
        self._store.enter(
            Compacted(turn.time, turn.conversation, turn.model, trigger, event.strategy, before, after, event.removed)
        )
        note = f"; {cause}" if after >= plan.policy(self._settings).trigger else ""
        log.info("%s: %s -> %s tokens (%s)%s", turn.conversation, f"{before:,}", f"{after:,}", event.strategy, note)
        return replace(smaller, turn=turn), cause

    async def _attempt(self, plan: Plan, scale: float, trigger: str) -> tuple[Plan, "history.Event"]:
        policy = plan.policy(self._settings, scale)
        if trigger == "upstream":  # our count was wrong, and there is no third try
            policy = replace(policy, limit=_LIMIT_ON_RETRY)
        work = functools.partial(self._shrink, plan, policy, trigger)
        smaller, event = await asyncio.get_running_loop().run_in_executor(self._compactor, work)
        return await self._measured(replace(smaller, tokens=round(smaller.counted * scale), is_measured=False)), event

    def _shrink(self, plan: Plan, policy: Policy, trigger: str) -> tuple[Plan, "history.Event"]:
        chat, body = plan.chat, plan.chat.with_messages(plan.messages)
        options: Json = {"format": chat.api.format, "tokenizer": plan.gauge.tokenizer, "trigger": trigger}
        options["exempt"] = self._settings.exempt
        try:
            done = history.compact_within(body, policy, **options)
        except history.CannotFit as error:
            # A short reply is better than none: share what is left of the window with it.
            done = history.compact(body, max(error.needed, (error.needed + policy.window) // 2), **options)
        messages = done.history[chat.api.field]
        turn = amend(plan.turn, sent=plan.gauge.messages(chat, messages), reported=None)
        return replace(plan, checkpoint=Checkpoint.between(chat.messages, messages), turn=turn), done.event


def _warm_up(tokenizer: Tokenizer) -> None:
    """Load what a long conversation will need, while the model is answering."""
    importlib.import_module("pruner.history.compaction")
    tokenizer.count("=" * 1000)  # a long run takes the bundled tokenizers to their bulk counter


def _next_turn(chat: Chat, gauge: Gauge, last: Turn | None, seen: int, checkpoint: Checkpoint | None) -> Turn:
    """Only the messages that are new since the last turn are counted."""
    if last and last.tokenizer == gauge.tokenizer.name and not last.is_partial:
        added = gauge.messages(chat, chat.messages[seen:])
        original, sent = last.original + added, last.sent + added
    else:
        original = gauge.messages(chat, chat.messages)
        sent = gauge.messages(chat, checkpoint.apply(chat.messages)) if checkpoint else original
    conversation = last.conversation if last else os.urandom(3).hex()
    turn = Turn(time.time(), conversation, chat.model, gauge.tokenizer.name, gauge.fixed(chat), original, sent)
    if not last:
        return turn
    is_repeat, is_same_model = seen == len(chat.messages), last.model == chat.model
    return amend(
        turn,
        checkpoint=last.checkpoint,
        calls=None if last.calls is None else last.calls + (not is_repeat),
        reported=last.reported if is_repeat and is_same_model and last.fixed == turn.fixed else None,
        window=last.window if is_same_model else None,
    )
