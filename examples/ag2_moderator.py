"""End an AG2 group chat when it has nothing left to say.

    pip install "ag2<1"
    python examples/ag2_moderator.py

The agents are scripted, so this needs no key. Give yours an `llm_config` instead.
"""

from itertools import chain, repeat

from autogen import ConversableAgent, GroupChat, GroupChatManager

from moot.api.audit import Moderator

QUESTION = "Should we move the help desk to a four-day week?"
SCRIPTS = {
    "Ana": ["Sick leave fell by a third during our pilot.", "Recruiting would get easier."],
    "Ben": ["Nobody would answer the phones on Fridays.", "Overtime pay could wreck the budget."],
    "Chi": ["A rota would keep every weekday covered.", "I have nothing to add."],
}


def scripted(name: str, lines: list[str]) -> ConversableAgent:
    replies = chain(lines, repeat("I agree."))
    agent = ConversableAgent(name, llm_config=False, human_input_mode="NEVER")
    agent.register_reply([ConversableAgent, None], lambda *_, **__: (True, next(replies)))
    return agent


def main(judge: str = "local") -> GroupChat:
    agents = [scripted(name, lines) for name, lines in SCRIPTS.items()]
    moderator = Moderator(QUESTION, members=SCRIPTS, judge=judge)

    def next_speaker(last_speaker: ConversableAgent, chat: GroupChat) -> str | None:
        """AG2 calls this once after each message, and ends the chat if it returns None."""
        if len(chat.messages) > 1:  # The first message is the question.
            ruling = moderator.add_message(chat.messages[-1])
            if ruling.stop:
                print(f"Stopped for {ruling.cause.kind}: {ruling.cause.reason}")
                return None
        return "round_robin"

    chat = GroupChat(agents, messages=[], max_round=30, speaker_selection_method=next_speaker)
    host = ConversableAgent("Host", llm_config=False, human_input_mode="NEVER")
    host.initiate_chat(GroupChatManager(chat, llm_config=False), message=QUESTION)
    return chat


if __name__ == "__main__":
    main()
