"""An agent works through support tickets, seven tool calls each, with and without compaction.

The model and the help desk are scripted, so this runs offline: `python examples/support_tickets.py`.
"""

import json
import random

from pruner.history import HistoryManager, Policy, size

SYSTEM = (
    "You are a support agent. For each ticket: classify it, research it, set its priority, route it, reply, close it."
)
REQUEST = "Work through the queue. Never promise a refund of more than $200."
TOPICS = {
    "billing": ("I was charged twice for my subscription", "finance", "duplicate charge refunded"),
    "account": ("The password reset link says that it has expired", "identity", "new reset link sent"),
    "technical": ("The app closes whenever I export a report", "engineering", "bug filed and workaround given"),
    "shipping": ("My parcel is marked delivered but is not here", "logistics", "replacement ordered"),
}
DETAILS = [
    "It started on Monday, and I have tried again every day since.",
    "I have signed out and in, cleared the cache, and used another browser.",
    "My colleague on the same plan does not have this problem.",
    "We depend on this for our month-end work, so a quick answer would help.",
    "I wrote last week as well but got only the automatic reply.",
    "Tell me if you need screenshots or the reference from my statement.",
]
ADVICE = [
    "Confirm the customer's identity from the address on the account before you change anything.",
    "Look in the audit log for the last thirty days, and note any event that failed.",
    "If the plan is Business or above, the first reply is due within four hours.",
    "Offer the self-service steps first, and say how long each one takes to have an effect.",
    "Pass the case to the owning team when the steps do not help, with all that you have tried.",
    "Record the outcome on the ticket so that the weekly report counts it.",
]


def ticket_calls(number):
    """Each call for one ticket, as (what the agent says, tool, arguments, result); and the ticket's outcome."""
    pick = random.Random(number)
    category = pick.choice(list(TOPICS))
    subject, team, outcome = TOPICS[category]
    ticket, priority = {"ticket_id": f"T-{1000 + number}"}, pick.choice(["low", "medium", "high"])
    body = " ".join([f"{subject}.", *pick.sample(DETAILS, 4)])
    customer = {"name": f"Customer {number}", "email": f"c{number}@example.com", "plan": "Business"}
    customer["orders"] = [
        {
            "id": f"O-{pick.randrange(10**6)}",
            "date": f"2026-{month:02}-03",
            "total": pick.randrange(20, 400),
            "paid": True,
        }
        for month in range(1, 13)
    ]
    articles = [{"id": f"KB-{pick.randrange(999)}", "text": " ".join(pick.sample(ADVICE, 5))} for _ in range(5)]
    reply = f"Thank you for writing, and sorry for the trouble. Our {team} team has looked into it: {outcome}. "
    reply += (
        "You should see the change within two working days. If you do not, answer this message and we will reopen it."
    )
    calls = [
        ("Taking the next ticket.", "get_next_ticket", {}, ticket | {"customer": customer, "body": body}),
        (f"This is a {category} matter.", "classify_ticket", ticket | {"category": category}, {"ok": True}),
        ("Looking for guidance.", "search_knowledge_base", {"query": subject}, {"articles": articles}),
        ("Setting the priority.", "set_priority", ticket | {"priority": priority}, {"ok": True}),
        (f"Routing it to {team}.", "route_to_team", ticket | {"team": team}, {"ok": True, "queue": pick.randrange(9)}),
        ("Writing the reply.", "draft_response", ticket | {"text": reply}, {"ok": True, "draft": reply}),
        ("Closing it.", "mark_complete", ticket | {"resolution": outcome}, {"status": "closed"}),
    ]
    return calls, (ticket["ticket_id"], outcome)


def work(tickets, manager=None):
    """Cumulative input tokens, the final history, and each ticket's outcome."""
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": REQUEST}]
    sent, outcomes = 0, []
    for number in range(1, tickets + 1):
        calls, outcome = ticket_calls(number)
        outcomes.append(outcome)
        for at, (words, tool, arguments, result) in enumerate(calls):
            messages = manager.prepare(messages) if manager else messages
            sent += size(messages)  # the model is called here
            function = {"name": tool, "arguments": json.dumps(arguments)}
            call = {"id": f"call_{number}_{at}", "type": "function", "function": function}
            messages.append({"role": "assistant", "content": words, "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)})
    return sent, messages, outcomes


def kept(outcomes, messages):
    """How many outcomes still stand on one line with their ticket's id."""
    texts = [m["content"] for m in messages] + [
        c["function"]["arguments"] for m in messages for c in m.get("tool_calls", [])
    ]
    lines = "\n".join(texts).split("\n")
    return sum(any(ticket in line and outcome in line for line in lines) for ticket, outcome in outcomes)


if __name__ == "__main__":
    print("tickets  input, whole  compacted  saved  compactions  outcomes kept")
    for count in (5, 20):
        manager = HistoryManager(Policy(window=32_000, threshold=5_000))
        whole, (sent, messages, outcomes) = work(count)[0], work(count, manager)
        found = f"{kept(outcomes, messages)} of {count}"
        print(f"{count:7}  {whole:12,}  {sent:9,}  {1 - sent / whole:5.0%}  {len(manager.events):11}  {found:>13}")
